# SPDX-License-Identifier: GPL-2.0
"""What the tests that configure or compile a kernel share."""

import re

from harness.base import kconfig
from harness.kernel import allocators, build, machines
from kernels import debian_source

I386 = machines.load_arch("i386")
OURS = allocators.BY_NAME[allocators.OURS]


def enabled(names):
    return kconfig.render(dict.fromkeys(names.split(), "y"))


def our_objects(space):
    """Those of the allocator's files that the workspace's config compiles."""
    settings = kconfig.parse((space.objects / ".config").read_text())
    makefile = (space.tree / "mm/slob/Makefile").read_text()
    rules = re.findall(r"^obj-(?:y|\$\(CONFIG_(\w+)\)) [:+]= (.*)", makefile, re.M)
    chosen = (names for option, names in rules if not option or settings.get(option) == "y")
    return sorted({"mm/slob.o", *(f"mm/slob/{name}" for names in chosen for name in names.split())})


def kernel_of(profile):
    """Ours, as compare builds it by default."""
    return build.kernel(build.recipe_for(debian_source("6.12"), profile, OURS))
