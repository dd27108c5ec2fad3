# SPDX-License-Identifier: GPL-2.0
"""Configuring and building kernels, cached by content."""

import json
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path

from . import cache, kconfig, process, sizes
from .allocators import OURS, Allocator
from .errors import SlobError
from .machines import TINYCONFIG, Arch, Profile
from .progress import say, step
from .sizes import Sizes
from .source import Source, build_environment

BUILD_ERROR = re.compile(r"\berror\b|undefined reference|\*\*\*", re.IGNORECASE)
# Raise it when a cached kernel gains a file or a field.
ENTRY_FORMAT = "2"


@dataclass(frozen=True)
class Recipe:
    source: Source
    arch: Arch
    options: str  # all but the choice of allocator
    allocator: Allocator
    allocator_options: str = ""  # those that depend on that choice
    defconfig: str = TINYCONFIG

    @property
    def needs_series(self) -> bool:
        """Rivals come from the tree as it was, unless they are to run our tests."""
        return self.allocator.name == OURS or "CONFIG_SLAB_CONTRACT_KUNIT_TEST=y" in self.wanted

    @property
    def wanted(self) -> str:
        return self.options + self.allocator.config + self.allocator_options

    def __str__(self) -> str:
        return f"Linux {self.source.tree.version} {self.arch.name} with {self.allocator.label}"


@dataclass(frozen=True)
class Kernel:
    folder: Path

    @property
    def image(self) -> Path:
        return self.folder / "image"

    @property
    def config(self) -> str:
        return (self.folder / "config").read_text()

    @property
    def sizes(self) -> Sizes:
        measured: Sizes = json.loads((self.folder / "sizes.json").read_text())
        return measured


@dataclass(frozen=True)
class Workspace:
    """A source tree and an object folder."""

    tree: Path
    objects: Path
    arch: Arch

    def command(self, *arguments: str) -> list[str | Path]:
        places = [f"O={self.objects}", f"ARCH={self.arch.name}"]
        places += [f"CROSS_COMPILE={self.arch.cross_compile}"]
        return ["make", "-C", self.tree, *places, f"-j{process.cpu_count()}", *arguments]

    def make(self, *arguments: str) -> str:
        return process.run(self.command("-s", *arguments), env=build_environment())

    def configure(self, wanted: str, defconfig: str = TINYCONFIG) -> None:
        """`defconfig`, then `wanted`, then the defaults of what that made visible."""
        config = self.objects / ".config"
        self.make(defconfig)
        config.write_text(kconfig.render(kconfig.parse(config.read_text() + wanted)))
        self.make("olddefconfig")
        kconfig.verify(wanted, config.read_text())

    def make_logged(self, label: str, *arguments: str) -> None:
        log = self.objects / "build.log"

        def compiled() -> str:
            return f"{log.read_bytes().count(b'  CC ')} files compiled"

        with (
            log.open("wb") as file,
            step(label, compiled),
            process.started(self.command(*arguments), file, env=build_environment()) as make,
        ):
            status = make.wait()
        if status:
            text = log.read_text(errors="replace")
            errors = "\n".join(line for line in text.splitlines() if BUILD_ERROR.search(line))
            raise SlobError(f"{label} failed:\n{process.tail(errors or text)}\nFull log: {log}")


def options_for(arch: Arch, configs: list[str], defconfig: str = TINYCONFIG) -> str:
    """A real defconfig can already run a guest, and is changed as little as possible."""
    groundwork = ["base", *arch.configs] if defconfig == TINYCONFIG else []
    return kconfig.fragments([*groundwork, *configs])


def recipe_for(source: Source, profile: Profile, allocator: Allocator, extra: str = "") -> Recipe:
    options = options_for(profile.arch, profile.configs, profile.defconfig)
    return Recipe(source, profile.arch, options, allocator, extra, profile.defconfig)


def compiler_version(arch: Arch) -> str:
    compiler = f"{arch.cross_compile}gcc"
    return process.run([compiler, "--version"], env=build_environment()).splitlines()[0]


@contextmanager
def workspace(recipe: Recipe) -> Iterator[Workspace]:
    """The configured workspace of `recipe`. Its objects stay, so a stopped build resumes."""
    source = recipe.source
    settings = cache.digest(recipe.defconfig, kconfig.render(kconfig.parse(recipe.options)))
    objects = source.home / "objects" / f"{recipe.arch.name}-{settings}" / recipe.allocator.name
    objects.mkdir(parents=True, exist_ok=True)

    sources = source.patched() if recipe.needs_series else nullcontext(source.tree.path)
    with cache.locked(objects), sources as tree:
        space = Workspace(tree, objects, recipe.arch)
        with step(f"configuring {recipe}"):
            space.configure(recipe.wanted, recipe.defconfig)
        yield space


def kernel(recipe: Recipe) -> Kernel:
    def build(into: Path) -> None:
        with workspace(recipe) as space:
            space.make_logged(f"building {recipe}", Path(recipe.arch.image).name)
            shutil.copy(space.objects / recipe.arch.image, into / "image")
            shutil.copy(space.objects / ".config", into / "config")
            measured = sizes.measure(recipe.arch, space.objects, recipe.allocator, space.make)
            (into / "sizes.json").write_text(json.dumps(measured))

    code = recipe.source.digest if recipe.needs_series else recipe.source.home.name
    compiler = compiler_version(recipe.arch)
    key = cache.digest(
        ENTRY_FORMAT, code, recipe.arch.name, recipe.defconfig, recipe.wanted, compiler
    )
    folder = cache.directory("kernels") / key
    if folder.exists():
        say(f"cached: {recipe}")
    return Kernel(cache.entry(folder, build))
