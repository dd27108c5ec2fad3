# SPDX-License-Identifier: GPL-2.0
"""The options that reduce the gain. Documentation/mm/slob.rst has the reasons."""

import re
from collections import defaultdict
from collections.abc import Iterator

NO_MERGING = "No merging, shared pages or finer kmalloc classes"
NO_SHARING = "No shared pages or finer kmalloc classes"
LESS_SHARING = "Fewer caches merge or share pages"
DEBUGGING = "Debugged caches neither merge nor share pages, and their objects grow"
FEWER_CLASSES = "No kmalloc classes between multiples of the DMA alignment"
PADDING = "struct page keeps its padding, 2 kB for each MB of RAM"

EFFECTS = {
    "SLAB_FREELIST_HARDENED": NO_SHARING,
    "SLAB_FREELIST_RANDOM": NO_SHARING,
    "RANDOM_KMALLOC_CACHES": NO_SHARING,
    "KMALLOC_PARTITION_CACHES": NO_SHARING,
    "KASAN": NO_MERGING,
    "MEM_ALLOC_PROFILING": NO_SHARING,
    "HARDENED_USERCOPY": LESS_SHARING,
    "SLAB_BUCKETS": LESS_SHARING,
    "MEMCG": LESS_SHARING,
    "SLUB_DEBUG_ON": DEBUGGING,
}
# An architecture's symbol -> what makes it pad struct page.
PADDERS = {
    "X86_64": ("HUGETLB_PAGE", "ZONE_DEVICE"),
    "S390": ("HUGETLB_PAGE", "ZONE_DEVICE"),
    "ARM64": ("HUGETLB_PAGE", "MEMORY_HOTPLUG"),
}
# Symbols that together raise ARCH_DMA_MINALIGN, and to what.
DMA_ALIGNMENTS = {
    ("ARM64",): "128 bytes",
    ("ARM",): "a cache line",
    ("MIPS", "DMA_NONCOHERENT"): "128 bytes on most boards",
    ("RISCV_DMA_NONCOHERENT",): "a cache line",
    ("NOT_COHERENT_CACHE",): "a cache line",
}


def _boot_parameters(settings: dict[str, str]) -> list[str]:
    words = settings.get("CMDLINE", "").strip('"').split()
    return [word.replace("-", "_") for word in words[: [*words, "--"].index("--")]]


def _each(settings: dict[str, str], complete: bool) -> Iterator[tuple[str, str]]:
    on = {symbol for symbol, value in settings.items() if value == "y"}
    parameters = _boot_parameters(settings)

    switches = [word for word in parameters if re.fullmatch("sl[au]b_(no)?merge", word)]
    if switches and switches[-1].endswith("nomerge"):
        yield NO_MERGING, f"{switches[-1]} in CONFIG_CMDLINE"
    elif not switches and settings.get("SLAB_MERGE_DEFAULT", "y") != "y":
        yield NO_MERGING, "CONFIG_SLAB_MERGE_DEFAULT is not set"

    for symbol, effect in EFFECTS.items():
        if symbol in on:
            yield effect, f"CONFIG_{symbol}=y"
    for name in ("slab_debug", "slub_debug"):
        # With "=-", which reads "=_" here, it turns debugging off.
        if any(word.partition("=")[0] == name and word != f"{name}=_" for word in parameters):
            yield DEBUGGING, f"{name} in CONFIG_CMDLINE"

    for symbols, alignment in DMA_ALIGNMENTS.items():
        if on.issuperset(symbols):
            yield FEWER_CLASSES, f"CONFIG_{symbols[-1]}=y, where it is {alignment}"

    # A fragment may not name its architecture.
    arches = [arch for arch in PADDERS if arch in on] or ([] if complete else ["X86_64"])
    for symbol in (symbol for arch in arches for symbol in PADDERS[arch] if symbol in on):
        yield PADDING, f"CONFIG_{symbol}=y"


def found(settings: dict[str, str], complete: bool) -> dict[str, list[str]]:
    """Effect -> its causes. A `complete` config names its architecture."""
    causes = defaultdict(list)
    for effect, cause in _each(settings, complete):
        causes[effect].append(cause)
    return causes
