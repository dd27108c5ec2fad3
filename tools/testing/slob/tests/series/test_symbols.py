# SPDX-License-Identifier: GPL-2.0
"""A test of a Kconfig symbol that a kernel has renamed is silently false."""

import re

from harness.base.paths import ROOT
from harness.board import config_costs
from harness.kernel import allocators
from kernels import TESTED_LINES, debian_source

NEWEST = max(TESTED_LINES, key=lambda line: tuple(map(int, line.split("."))))
# Symbols of older lines -> what has to be tested beside each, if anything has replaced it.
GONE = {
    "RANDOM_KMALLOC_CACHES": "KMALLOC_PARTITION_CACHES",
    "DEBUG_SLAB": None,
    "SLOB": None,
}
ENTRY = re.compile(r"^\s*(?:menu)?config (\w+)\n((?:\t.*\n)*)", re.MULTILINE)


def defined_in(texts):
    """A transitional symbol is read from an old config, and is never set."""
    entries = (entry for text in texts for entry in ENTRY.findall(text))
    return {name for name, body in entries if "\ttransitional\n" not in body}


def symbols_by_place():
    files = [file for top in ("include", "mm") for file in (ROOT / top).rglob("*")]
    found = {
        str(file): set(re.findall(r"\bCONFIG_(\w+)", file.read_text()))
        for file in files
        if file.is_file()
    }
    rules = re.findall(r"(?m)^\t(?:depends on|select|default|def_bool) (.*)", kconfig_text())
    found["init/Kconfig"] = set(re.findall(r"\b[A-Z]\w+", " ".join(rules)))
    found["check-config"] = set(config_costs.EFFECTS)
    return found | {each.label: {*each.options, *each.lacks} for each in allocators.ALLOCATORS}


def kconfig_text():
    return (ROOT / "init/Kconfig").read_text()


def test_the_newest_line_has_each_symbol_that_we_test_or_we_test_its_successor():
    files = debian_source(NEWEST).tree.path.rglob("Kconfig*")
    texts = [file.read_text(errors="replace") for file in files if file.is_file()]
    defined = defined_in([*texts, kconfig_text()])
    missing = set()
    for place, symbols in symbols_by_place().items():
        for name in symbols - defined:
            missing.add(name)
            assert name in GONE, f"{place} tests {name}"
            assert GONE[name] in (None, *symbols), f"{place} tests {name} alone"
    assert missing == set(GONE)
