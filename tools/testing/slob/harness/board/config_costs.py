# SPDX-License-Identifier: GPL-2.0
"""The options that reduce the gain. Documentation/mm/slob.rst has the reasons."""

import re
from collections import defaultdict
from collections.abc import Iterator

from ..base.config_file import Config
from ..base.lines import in_words

NO_MERGING = "No merging, shared pages or finer kmalloc classes"
NO_SHARING = "No shared pages or finer kmalloc classes"
LESS_SHARING = "Fewer caches merge or share pages"
DEBUGGING = "Debugged caches neither merge nor share pages, and their objects grow"
FEWER_CLASSES = "No kmalloc classes between multiples of the DMA alignment"
PADDED_STRINGS = "Constant strings, such as the names in sysfs, are padded for DMA"
PADDING = "struct page keeps the padding that it has under SLUB"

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
# A symbol -> the architectures on which it pads struct page. HUGETLB_PAGE follows HUGETLBFS.
PADDERS = {
    "HUGETLBFS": ("x86_64", "arm64", "riscv64", "s390"),
    "ZONE_DEVICE": ("x86_64", "s390"),
    "MEMORY_HOTPLUG": ("arm64", "riscv64"),
    "ARM64_4K_PAGES": ("arm64",),
    "SPARSEMEM_VMEMMAP": ("riscv64",),
}
# An architecture -> the symbol, if it takes one, that raises ARCH_DMA_MINALIGN, and to what.
DMA_ALIGNMENTS = {
    "arm64": (None, "128 bytes"),
    "arm": (None, "a cache line"),
    **dict.fromkeys(("mips", "mips64"), ("DMA_NONCOHERENT", "128 bytes on most boards")),
    **dict.fromkeys(("riscv32", "riscv64"), ("RISCV_DMA_NONCOHERENT", "a cache line")),
    "powerpc": ("NOT_COHERENT_CACHE", "a cache line"),
}


def symbols(arch: str | None) -> list[str]:
    """Those that cost something when they are on. Without an architecture, on any."""
    padders = [symbol for symbol, arches in PADDERS.items() if arch in (None, *arches)]
    aligners = [symbol for name, (symbol, _) in DMA_ALIGNMENTS.items() if name == arch and symbol]
    return [*EFFECTS, *padders, *aligners]


def _boot_parameters(config: Config) -> list[str]:
    words = config.settings.get("CMDLINE", "").strip('"').split()
    return [word.replace("-", "_") for word in words[: [*words, "--"].index("--")]]


def _each(config: Config, arch: str | None) -> Iterator[tuple[str, str]]:
    parameters = _boot_parameters(config)

    switches = [word for word in parameters if re.fullmatch("sl[au]b_(no)?merge", word)]
    if switches and switches[-1].endswith("nomerge"):
        yield NO_MERGING, f"{switches[-1]} in CONFIG_CMDLINE"
    elif not switches and config.off("SLAB_MERGE_DEFAULT"):
        yield NO_MERGING, config.cited("SLAB_MERGE_DEFAULT")

    for symbol, effect in EFFECTS.items():
        if config.on(symbol):
            yield effect, config.cited(symbol)
    for name in ("slab_debug", "slub_debug"):
        # With "=-", which reads "=_" here, it turns debugging off.
        if any(word.partition("=")[0] == name and word != f"{name}=_" for word in parameters):
            yield DEBUGGING, f"{name} in CONFIG_CMDLINE"

    if arch in DMA_ALIGNMENTS:
        aligner, alignment = DMA_ALIGNMENTS[arch]
        if not aligner or config.on(aligner):
            cause = f"{config.cited(aligner)}, where" if aligner else f"on {arch}"
            yield FEWER_CLASSES, f"{cause} it is {alignment}"
            if config.off("SLOB_UNPADDED"):
                yield PADDED_STRINGS, config.cited("SLOB_UNPADDED")

    # On the older lines, RISC-V pads struct page for no allocator.
    if arch == "riscv64" and config.generated and not config.on("HAVE_ALIGNED_STRUCT_PAGE"):
        return
    for symbol, arches in PADDERS.items():
        if config.on(symbol) and arch in (None, *arches):
            yield PADDING, config.cited(symbol) + ("" if arch else f", on {in_words(arches, 'or')}")


def found(config: Config, arch: str | None) -> dict[str, list[str]]:
    """Effect -> its causes."""
    causes = defaultdict(list)
    for effect, cause in _each(config, arch):
        causes[effect].append(cause)
    return causes
