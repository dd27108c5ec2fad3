# SPDX-License-Identifier: GPL-2.0
"""What the tests that configure or compile a kernel share."""

import re

from harness.base import kconfig, process
from harness.base.lines import DEFAULT_LINE
from harness.kernel import allocators, build, machines
from kernels import debian_source

I386 = machines.load_arch("i386")
OURS = allocators.BY_NAME[allocators.OURS]


def enabled(names):
    return kconfig.render(dict.fromkeys(names.split(), "y"))


def compile_ours(space, *arguments):
    """Compile the allocator. Returns its objects, and what make printed."""
    output = space.make(*arguments, "mm/slob.o", "mm/slob/")
    members = process.run(["ar", "t", "mm/slob/built-in.a"], cwd=space.objects).split()
    return ["mm/slob.o", *members], output


def missing_symbols(space, objects):
    """What a link of the whole kernel would lack, of all that an allocator has to supply."""
    space.make("mm/slab_common.o")
    # This also finds a symbol that is defined twice.
    emulation = "elf_i386" if space.arch.name == "i386" else "elf_x86_64"
    link = ["ld", "-m", emulation, "-r", "-o", "linked.o", "mm/slab_common.o", *objects]
    process.run(link, cwd=space.objects)

    def symbols(option):
        return set(process.run(["nm", "-jg", option, "linked.o"], cwd=space.objects).split())

    defined, wanted = symbols("--defined-only"), symbols("--undefined-only")
    slub = (space.tree / "mm/slub.c").read_text()
    slubs = set(re.findall(r"^(?!static)(?:\w[^\n(]*[ *])?(\w+)\(", slub, re.MULTILINE))
    assert "kmem_cache_free" in defined & slubs
    # Any file of the kernel may call what these headers declare under this config.
    space.make("mm/slab_common.i")
    declarations = re.findall(
        r'^# \d+ "\S*(?:linux|mm)/slab\.h".*\n((?:(?!# \d).*\n)*)',
        (space.objects / "mm/slab_common.i").read_text(),
        re.MULTILINE,
    )
    declared = set(re.findall(r"\b(\w+)\(", "".join(declarations)))
    exported = set(re.findall(r"^EXPORT_SYMBOL\w*\((\w+)\)", slub, re.MULTILINE))
    assert "kmem_cache_free" in declared & exported
    ours = {name for name in wanted if "slob" in name}
    return ((wanted & slubs) | (declared & exported) | ours) - defined


def kernel_of(profile):
    """Ours, as compare builds it by default."""
    return build.kernel(build.recipe_for(debian_source(DEFAULT_LINE), profile, OURS))
