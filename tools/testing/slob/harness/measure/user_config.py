# SPDX-License-Identifier: GPL-2.0
"""Making the user's own kernel config fit a guest, with as few changes as will do."""

import re
from dataclasses import dataclass, replace
from pathlib import Path

from ..base import config_file, kconfig
from ..base.errors import SlobError
from ..kernel import build
from ..kernel.allocators import ALLOCATORS, MERGE, OURS
from ..kernel.build import Recipe
from ..kernel.machines import Profile
from ..results.schema import UsedConfig

Settings = dict[str, str]

SYMBOL_OF_ARCH = {"x86_64": "X86_64", "i386": "X86_32"}
# Kconfig always writes it, and nobody else does.
IN_EVERY_FULL_CONFIG = "INIT_ENV_ARG_LIMIT"
SELECTORS = {"SLAB", *(option for each in ALLOCATORS for option in each.options)} - {MERGE}
OF_AN_ALLOCATOR = ("SLOB_", "SLUB_", MERGE)
# The harness's own fragments have these for other reasons than to run the guest.
OPTIONAL = ("KERNEL_GZIP", "SPARSEMEM_VMEMMAP", "VMAP_STACK")
# Other values name files of the user's build, or hide the guest's command line.
HARMLESS = {
    **dict.fromkeys(("INITRAMFS_SOURCE", "EXTRA_FIRMWARE", "SYSTEM_TRUSTED_KEYS"), '""'),
    **dict.fromkeys(("SYSTEM_REVOCATION_KEYS", "UNUSED_KSYMS_WHITELIST"), '""'),
    "MODULE_SIG_KEY": '"certs/signing_key.pem"',
    **dict.fromkeys(("CMDLINE_FORCE", "CMDLINE_OVERRIDE", "DEBUG_INFO_BTF", "SLAB_BENCH"), "n"),
}
COMPRESSORS = [f"KERNEL_{name}" for name in ("BZIP2", "LZMA", "XZ", "LZO", "LZ4", "ZSTD")]
PORT_COUNTS = ("SERIAL_8250_NR_UARTS", "SERIAL_8250_RUNTIME_UARTS")
PAGE_SIZE = re.compile(r"(?:ARM64|PAGE_SIZE)_(\d+)K(?:B|_PAGES)")


@dataclass(frozen=True)
class UserConfig:
    file: Path
    given: Settings
    changes: Settings  # what the guest needs
    start: str  # a full config, which stands in for the defconfig
    options: str  # what Kconfig has to grant

    def fitted(self, profile: Profile) -> Profile:
        """The profile's machine, as far as this kernel can use it."""
        settings = kconfig.parse(self.start + self.options)
        for name, value in settings.items():
            if value == "y" and (size := PAGE_SIZE.fullmatch(name)):
                profile = replace(profile, page_kb=int(size[1]))
        if settings.get("SMP") == "n" or (self.start and "SMP" not in settings):
            profile = replace(profile, cpus=1, max_cpus=1)
        return profile

    def applied_to(self, recipe: Recipe) -> Recipe:
        """Each allocator gets its own options only. SLUB_TINY and the old SLOB have none."""
        prefixes = {
            OURS: ("SLOB_", MERGE),
            "slub": ("SLUB_", MERGE),
            "slub-debug": ("SLUB_", MERGE),
        }
        own = {
            name: value
            for name, value in self.given.items()
            if name.startswith(prefixes.get(recipe.allocator.name, ())) and name not in SELECTORS
        }
        extra = kconfig.render(own) + recipe.allocator_options
        return replace(
            recipe, options=self.options, allocator_options=extra, starting_config=self.start
        )

    @property
    def changed(self) -> list[str]:
        return kconfig.render(self.changes).splitlines()

    def outcome(self, built: str) -> UsedConfig:
        """`built` is the config of our kernel."""
        got = kconfig.parse(built)
        dropped = {
            name: value
            for name, value in self.given.items()
            if value in ("y", "m") and got.get(name, "n") == "n" and name not in self.changes
            if name not in SELECTORS and not name.startswith("SLUB_")
        }
        lines = kconfig.render(dropped).splitlines()
        return UsedConfig(file=str(self.file), changed=self.changed, dropped=lines)


def _changes(given: Settings, profile: Profile, full: bool) -> Settings:
    groundwork = kconfig.parse(kconfig.fragments(["expert", "base", *profile.arch.configs]))
    needs = {
        name: "y" for name, value in groundwork.items() if value == "y" and name not in OPTIONAL
    }
    needs |= {name: value for name, value in HARMLESS.items() if name in given}
    if used := [name for name in COMPRESSORS if given.get(name) == "y"]:
        needs |= {**dict.fromkeys(used, "n"), "KERNEL_GZIP": "y"}
    if profile.arch.report_port == "ttyS1":
        needs |= {name: "2" for name in PORT_COUNTS if given.get(name) in ("0", "1")}
    # What a fragment leaves unsaid comes from the profile, which can run a guest.
    return {n: v for n, v in needs.items() if given.get(n, "n" if full else v) != v}


def _check_arch(file: Path, given: Settings, profile: Profile) -> None:
    symbol = SYMBOL_OF_ARCH.get(profile.arch.name, profile.arch.name.upper())
    if given.get(symbol) != "y":
        raise SlobError(
            f"{file} has no CONFIG_{symbol}=y, so it is not for {profile.arch.name}; "
            "choose a --profile of its architecture"
        )


def load(file: Path, profile: Profile) -> UserConfig:
    given = config_file.load(file).settings
    for option in config_file.unsupported_options():
        if given.get(option) == "y":
            raise SlobError(f"{file}: the segregated SLOB does not support CONFIG_{option}")
    full = IN_EVERY_FULL_CONFIG in given
    if full and not profile.arch.qemu:
        raise SlobError(f"{file} is a full config, and User Mode Linux takes only a fragment")
    changes = _changes(given, profile, full) if profile.arch.qemu else {}
    common = {
        name: value
        for name, value in given.items()
        if not (name in changes or name in SELECTORS or name.startswith(OF_AN_ALLOCATOR))
    }
    if full:
        _check_arch(file, given, profile)
        return UserConfig(file, given, changes, kconfig.render(common), kconfig.render(changes))
    options = build.options_of(replace(profile, economies=[])) + kconfig.render(common | changes)
    return UserConfig(file, given, changes, "", options)
