# SPDX-License-Identifier: GPL-2.0
"""Configuring and building kernels, cached by content."""

import json
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path

from ..base import kconfig, process, store
from ..base.errors import SlobError
from ..base.files import write_files
from ..base.progress import say, step
from . import sizes
from .allocators import OURS, Allocator
from .machines import TINYCONFIG, Arch, Profile
from .sizes import Sizes
from .source import Source, build_environment

BUILD_ERROR = re.compile(r"\berror\b|undefined reference|\*\*\*", re.IGNORECASE)
# Raise it when a cached kernel gains a file or a field.
ENTRY_FORMAT = "2"
# SLUB_DEBUG selects stack traces where they are supported, and those change the unwinder and
# with it every object. A symbol takes its first default, so this one goes before all others.
NO_STACK_TRACES = r"\g<0>config STACKTRACE_SUPPORT\n\tdef_bool n\n"
OWN_KCONFIG = "Kconfig.without-stack-traces"
# Any other mode runs the preprocessor by itself first, which slows a miss by a quarter.
CCACHE_SETTINGS = {"CCACHE_DEPEND": "1"}


@dataclass(frozen=True)
class Recipe:
    source: Source
    arch: Arch
    options: str  # all but the choice of allocator
    allocator: Allocator
    allocator_options: str = ""  # those that depend on that choice
    defconfig: str = TINYCONFIG
    shares_objects: bool = False  # with the recipes that differ only in the allocator
    extra_modules: Path | None = None  # a Kbuild folder to build along with the config's modules
    starting_config: str = ""  # in place of the defconfig
    stack_traces: bool = True  # False: configure as if the architecture could not record them

    @property
    def needs_series(self) -> bool:
        """Rivals come from the tree as it was, unless they run our tests or share our objects."""
        runs_our_tests = "CONFIG_SLAB_CONTRACT_KUNIT_TEST=y" in self.wanted
        return self.allocator.name == OURS or runs_our_tests or self.shares_objects

    @property
    def origin(self) -> str:
        return self.starting_config or self.defconfig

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

    def module(self, name: str) -> Path:
        return self.folder / f"{name}.ko"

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
    ccache: bool = False
    stack_traces: bool = True

    @property
    def environment(self) -> dict[str, str]:
        if not self.ccache:
            return build_environment()
        return (
            build_environment() | CCACHE_SETTINGS | {"CCACHE_DIR": str(store.directory("ccache"))}
        )

    def command(self, *arguments: str) -> list[str | Path]:
        places = [f"O={self.objects}", f"ARCH={self.arch.name}"]
        places += [f"CROSS_COMPILE={self.arch.cross_compile}"]
        places += [f"CC=ccache {self.arch.cross_compile}gcc"] if self.ccache else []
        places += [] if self.stack_traces else [f"KBUILD_KCONFIG={self.objects / OWN_KCONFIG}"]
        return ["make", "-C", self.tree, *places, f"-j{process.cpu_count()}", *arguments]

    def make(self, *arguments: str) -> str:
        return process.run(self.command("-s", *arguments), env=self.environment)

    def configure(self, wanted: str, defconfig: str = TINYCONFIG, start: str = "") -> None:
        """`start` or `defconfig`, then `wanted`, then the defaults of what that made visible."""
        config = self.objects / ".config"
        if not self.stack_traces:
            top = re.sub("(?m)^mainmenu .*\n", NO_STACK_TRACES, (self.tree / "Kconfig").read_text())
            write_files(self.objects, {OWN_KCONFIG: top.encode()})
        if not start:
            self.make(defconfig)
            start = config.read_text()
        config.write_text(kconfig.render(kconfig.parse(start + wanted)))
        self.make("olddefconfig")
        kconfig.verify(wanted, config.read_text())

    def append_device_tree(self, image: Path) -> None:
        self.make(self.arch.device_tree)
        built = self.objects / "arch" / self.arch.name / "boot/dts" / self.arch.device_tree
        image.write_bytes(image.read_bytes() + built.read_bytes())

    def make_image(self, label: str, *variables: str) -> None:
        self.make_logged(label, *variables, "vmlinux")
        if self.arch.image == "vmlinux":
            return
        # The decompressor takes vmlinux in with .incbin, which ccache's depend mode does not see.
        command = self.command("-s", *variables, Path(self.arch.image).name)
        process.run(command, env=self.environment | {"CCACHE_DISABLE": "1"})

    def make_modules(self, label: str, extra: Path, into: Path) -> None:
        """The config's modules, and those of the folder `extra`."""
        self.make_logged(label, "modules")
        # Kbuild writes beside the sources.
        copy = self.objects.with_name(self.objects.name + "-modules")
        shutil.rmtree(copy, ignore_errors=True)
        shutil.copytree(extra, copy)
        self.make(f"M={copy}", "modules")
        for folder in (self.objects, copy):
            for line in (folder / "modules.order").read_text().splitlines():
                shutil.copy(folder / Path(line).with_suffix(".ko"), into)

    def make_logged(self, label: str, *arguments: str) -> None:
        log = self.objects / "build.log"

        def compiled() -> str:
            return f"{log.read_bytes().count(b'  CC ')} files compiled"

        with (
            log.open("wb") as file,
            step(label, compiled),
            process.started(self.command(*arguments), file, env=self.environment) as make,
        ):
            status = make.wait()
        if status:
            text = log.read_text(errors="replace")
            errors = "\n".join(line for line in text.splitlines() if BUILD_ERROR.search(line))
            raise SlobError(f"{label} failed:\n{process.tail(errors or text)}\nFull log: {log}")


def options_for(arch: Arch, configs: list[str], defconfig: str = TINYCONFIG) -> str:
    """A real defconfig can already run a guest, and is changed as little as possible."""
    groundwork = ["base", *arch.configs] if defconfig == TINYCONFIG and arch.qemu else []
    return kconfig.fragments([*groundwork, *configs])


def options_of(profile: Profile) -> str:
    return options_for(profile.arch, [*profile.configs, *profile.economies], profile.defconfig)


def recipe_for(source: Source, profile: Profile, allocator: Allocator, extra: str = "") -> Recipe:
    return Recipe(source, profile.arch, options_of(profile), allocator, extra, profile.defconfig)


def compiler_version(arch: Arch) -> str:
    compiler = f"{arch.cross_compile}gcc"
    return process.run([compiler, "--version"], env=build_environment()).splitlines()[0]


@contextmanager
def workspace(recipe: Recipe) -> Iterator[Workspace]:
    """The configured workspace of `recipe`. Its objects stay, so a stopped build resumes."""
    source = recipe.source
    settings = store.digest(recipe.origin, kconfig.render(kconfig.parse(recipe.options)))
    owner = "shared" if recipe.shares_objects else recipe.allocator.name
    objects = source.home / "objects" / f"{recipe.arch.name}-{settings}" / owner
    objects.mkdir(parents=True, exist_ok=True)

    sources = source.patched() if recipe.needs_series else nullcontext(source.tree.path)
    with store.locked(objects), sources as tree:
        space = Workspace(tree, objects, recipe.arch, ccache=True, stack_traces=recipe.stack_traces)
        with step(f"configuring {recipe}"):
            space.configure(recipe.wanted, recipe.defconfig, recipe.starting_config)
        yield space


def kernel(recipe: Recipe) -> Kernel:
    def build(into: Path) -> None:
        with workspace(recipe) as space:
            space.make_image(f"building {recipe}")
            shutil.copy(space.objects / recipe.arch.image, into / "image")
            if recipe.arch.device_tree:
                space.append_device_tree(into / "image")
            shutil.copy(space.objects / ".config", into / "config")
            if recipe.extra_modules:
                space.make_modules(f"building the modules of {recipe}", recipe.extra_modules, into)
            measured = sizes.measure(recipe.arch, space.objects, recipe.allocator, space.make)
            (into / "sizes.json").write_text(json.dumps(measured))

    code = recipe.source.digest if recipe.needs_series else recipe.source.home.name
    compiler = compiler_version(recipe.arch)
    files = sorted(recipe.extra_modules.iterdir()) if recipe.extra_modules else []
    modules = map(store.file_digest, files)
    wanted = recipe.wanted + ("" if recipe.stack_traces else NO_STACK_TRACES)
    key = store.digest(
        ENTRY_FORMAT, code, recipe.arch.name, recipe.origin, wanted, compiler, *modules
    )
    folder = store.directory("kernels") / key
    if folder.exists():
        say(f"cached: {recipe}")
    return Kernel(store.entry(folder, build))
