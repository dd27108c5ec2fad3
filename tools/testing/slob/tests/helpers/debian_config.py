# SPDX-License-Identifier: GPL-2.0
"""Debian's own config for PREEMPT_RT, cut down to what a guest needs."""

import lzma
import re
from dataclasses import dataclass

from harness.base import kconfig, store
from harness.kernel import allocators, build, debian, machines
from kernels import Guest, debian_source

PACKAGE = "linux-config-6.12"
# The options of these folders go, unless configs/debian-rt.config keeps them.
DROPPED = ("drivers", "sound", "fs", "net", "crypto", "certs", "block/partitions")


def shipped():
    def download(into):
        debian.unpack([PACKAGE], "amd64", into, dependencies=False)

    folder = store.entry(store.directory("downloads") / PACKAGE, download)
    file = folder / f"usr/src/{PACKAGE}/config.amd64_rt_amd64.xz"
    return kconfig.parse(lzma.decompress(file.read_bytes()).decode())


def cut_down(tree):
    files = (file for folder in DROPPED for file in (tree / folder).rglob("Kconfig*"))
    text = "".join(file.read_text() for file in files)
    dropped = set(re.findall(r"^\s*(?:menu)?config\s+(\w+)", text, re.MULTILINE))
    config = shipped()
    for name, value in config.items():
        if value == "m" or (value == "y" and name in dropped):
            config[name] = "n"
    return kconfig.render(config)


class OneLine(allocators.Allocator):
    """Adds what a user would add, and leaves the rest to Kconfig."""

    config = "CONFIG_SLOB_SEGREGATED=y\n"


@dataclass(frozen=True)
class DebianGuest(Guest):
    @property
    def recipe(self):
        linux, options = debian_source(self.line), kconfig.fragments(self.configs.split())
        allocator = allocators.BY_NAME[self.allocator]
        if self.is_ours:
            allocator = OneLine(**vars(allocator))
        arch, start = machines.load_arch(self.arch), cut_down(linux.tree.path)
        # HUGETLBFS is on, so the twin can share the objects: see configs/twin.config.
        return build.Recipe(
            linux, arch, options, allocator, shares_objects=True, starting_config=start
        )


GUEST = DebianGuest("6.12", "x86_64", "debian-rt", (machines.Node(cpus=2, memory_mb=512),))
