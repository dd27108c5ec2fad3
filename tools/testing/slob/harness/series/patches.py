# SPDX-License-Identifier: GPL-2.0
"""The patches of the series: their order, their messages and the files that they add."""

from dataclasses import dataclass
from pathlib import Path

from ..base.lines import LINES
from ..base.paths import ROOT, TOOLS, is_litter
from .edits import Edit

# Our entry goes in front of this one, which keeps MAINTAINERS sorted.
NEXT_MAINTAINERS_ENTRY = "SMACK SECURITY MODULE\n"
# The one patch that a user may leave out. No other may need its files or its edits.
HARNESS = "harness"


@dataclass(frozen=True)
class Patch:
    name: str
    message: str
    patterns: tuple[str, ...] = ()  # the F: lines of MAINTAINERS whose files it adds
    move: tuple[str, str] | None = None
    preparatory: bool = False  # only for the lines whose data file names it

    def files(self) -> dict[str, bytes]:
        found: list[Path] = []
        for pattern in self.patterns:
            found += ROOT.glob(pattern + "**/*" if pattern.endswith("/") else pattern)
        return {str(f.relative_to(ROOT)): f.read_bytes() for f in sorted(found) if _is_shipped(f)}


def _is_shipped(file: Path) -> bool:
    """The tests need the checkout."""
    unwanted = is_litter(file.relative_to(ROOT)) or file.is_relative_to(TOOLS / "tests")
    return file.is_file() and not unwanted


PATCHES = (
    Patch(
        "legacy",
        """mm/slob: move the first-fit allocator to slob_legacy.c

The next patch puts a reworked allocator into mm/slob.c. Move the present
one aside, byte for byte, so that CONFIG_SLOB=y keeps selecting it.
""",
        move=("mm/slob.c", "mm/slob_legacy.c"),
        preparatory=True,
    ),
    Patch(
        "prepare",
        """mm/slab: tie SLUB's options and structures to CONFIG_SLUB

Since SLUB became the only allocator, its options, its cache descriptor and
its object file have been unconditional. Make them depend on CONFIG_SLUB to
leave room for a second allocator. CONFIG_SLUB is still always set, so the
generated code does not change.
""",
        preparatory=True,
    ),
    Patch(
        "allocator",
        """mm/slob: add an allocator with segregated freelists

SLUB holds more memory than small systems can spare, and the first-fit SLOB
searches a heap that all sizes share, for a time that grows with the heap.

Add CONFIG_SLOB_SEGREGATED. Each cache keeps a list of partly used slabs on
each NUMA node and a slab holds one size, so allocating and freeing take
constant time. Compatible caches merge, and a node holds at most four empty
slabs. No lock covers a loop that grows with the heap, which allows raw
spinlocks on PREEMPT_RT. Hyeonggon Yoo proposed segregated lists and
merging for SLOB on linux-mm in October 2021.

That alone only ties SLUB_TINY in memory. So caches with few objects get
small slabs in pages that they share, and kmalloc() gets eight classes to
the octave. Each needs the other: finer classes leave more pages
part-filled.

With CONFIG_SLOB_PERCPU, each CPU borrows up to four slabs. Hardening,
memory cgroups, slab_debug, KFENCE and generic KASAN work through hooks
that compile to nothing when they are off.

The symbol stands outside any choice, where the order of lines in a merged
config would decide. Options that the allocator does not support stop the
build, because a dependency would drop them without a word.
""",
        ("include/linux/slob*", "mm/slob*.c", "mm/slob/"),
    ),
    Patch(
        "kunit",
        """mm/slob: add KUnit tests

Little tests what callers assume of a slab allocator. Add one set of suites
for that contract, which SLUB passes too, and another for the stronger
promises of the segregated SLOB.
""",
        ("mm/slob_kunit/",),
    ),
    Patch(
        HARNESS,
        """tools/testing/slob: add the QEMU harness and the host build

"python3 scripts/slob compare" builds a kernel for each allocator, runs
hackbench on each in QEMU and reports memory and speed side by side. The
host build runs the allocator against a reference model under the
sanitizers, where page allocation can be failed at will.
""",
        ("mm/slab_bench.c", "scripts/slob", "tools/testing/slob/"),
    ),
    Patch(
        "docs",
        """docs/mm: describe the segregated SLOB

Cover its structures, locking, bounds and limits, the harness, and the
measured figures with their method.
""",
        ("Documentation/mm/slob*",),
    ),
)


def for_line(line: str, harness: bool) -> list[Patch]:
    needed = [each for each in PATCHES if not each.preparatory or each.name in LINES[line].patches]
    return [each for each in needed if harness or each.name != HARNESS]


def maintainers_edits(patches: list[Patch]) -> list[Edit]:
    """Grow our entry patch by patch, so that it only names files that exist."""
    entry = (ROOT / "MAINTAINERS").read_text().splitlines(keepends=True)
    edits, listed, before = [], set[str](), NEXT_MAINTAINERS_ENTRY
    for patch in patches:
        if patch.patterns:
            listed |= {f"F:\t{pattern}\n" for pattern in patch.patterns}
            kept = [line for line in entry if line in listed or not line.startswith("F:")]
            after = "".join(kept) + "\n" + NEXT_MAINTAINERS_ENTRY
            edits.append(Edit(patch.name, "MAINTAINERS", before, after))
            before = after
    return edits
