# SPDX-License-Identifier: GPL-2.0
"""The allocator's files as they are part way through the series.

The repository holds only their last form. An earlier one lacks what later patches bring: the
conditional blocks of their macros, the Makefile lines of their options, the includes of their
headers and their Kconfig entries.
"""

import posixpath
import re
from collections.abc import Iterator, Set
from dataclasses import dataclass
from functools import cache

from ..base.errors import SlobError
from ..base.paths import ROOT

KCONFIG = "mm/slob/Kconfig"
COLUMNS = 100
# One directive, which goes on over the lines that end in a backslash, or all the lines between two.
PIECE = re.compile(r"#(?:.*\\\n)*.*\n|(?:(?!#).*\n)+")
OPTION_OR_INCLUDE = re.compile(r'^(?:obj-\$\((\w+)\)|#include "(.+)").*\n', re.MULTILINE)
DIRECTIVE = re.compile(r"#(\w+)\s*(.*?)\s*", re.DOTALL)


def kconfig_entries() -> dict[str, str]:
    """Our symbols, each with its text."""
    entries = re.split(r"^(?=config )", (ROOT / "init/Kconfig").read_text(), flags=re.MULTILINE)
    return {entry.split()[1]: entry.rstrip("\n") for entry in entries[1:]}


def kconfig(symbols: list[str], needs: list[str]) -> bytes:
    """The entries of `symbols`. The first, which selects the allocator, depends on `needs`."""
    entries = kconfig_entries()
    if unknown := [name for name in symbols if name not in entries]:
        raise SlobError(f"init/Kconfig has no entry {unknown[0]}")
    text = "\n\n".join(["# SPDX-License-Identifier: GPL-2.0", *map(entries.__getitem__, symbols)])
    dependencies = "".join(f"\tdepends on {each}\n" for each in needs)
    return (text.replace("\thelp\n", dependencies + "\thelp\n", 1) + "\n").encode()


def _condition(line: str, word: str, expression: str, undefined: Set[str]) -> bool | str:
    """The value of a conditional if `undefined` settles it, or else what is left of its line."""
    if undefined.isdisjoint(re.findall(r"\w+", expression)):
        return line
    if word in ("ifdef", "ifndef"):
        return word == "ifndef"
    terms = re.split(r"\|\||&&", expression.replace("\\\n", ""))
    false = {f"defined({macro})" for macro in undefined}
    rest = [term.strip() for term in terms if term.strip() not in false]
    mixed = "&&" in expression and "||" in expression
    if mixed or not undefined.isdisjoint(re.findall(r"\w+", " ".join(rest))):
        raise SlobError(f"join defined() with || alone or with && alone in: {line.strip()}")
    if "&&" in expression or not rest:
        return False
    rows = [f"#if {rest[0]}"]
    for term in rest[1:]:
        if len(f"{rows[-1]} || {term} || \\".expandtabs()) <= COLUMNS:
            rows[-1] += f" || {term}"
        else:
            rows[-1:] = [f"{rows[-1]} || \\", f"\t{term}"]
    return "\n".join(rows) + "\n"


@dataclass
class _Block:
    settled: bool  # its own directives go
    kept: bool  # the lines of its present branch stay


def _without_blocks(text: str, undefined: Set[str]) -> Iterator[str]:
    blocks: list[_Block] = []
    for line in PIECE.findall(text):
        word, expression = match.groups() if (match := DIRECTIVE.fullmatch(line)) else ("", "")
        if word in ("if", "ifdef", "ifndef"):
            value = _condition(line, word, expression, undefined)
            blocks.append(_Block(settled=isinstance(value, bool), kept=value is not False))
            line = value if isinstance(value, str) else ""
        elif word == "elif":
            raise SlobError(f"use #else and #if in place of: {line.strip()}")
        elif word == "else" and blocks[-1].settled:
            blocks[-1].kept, line = not blocks[-1].kept, ""
        elif word == "endif" and blocks.pop().settled:
            line = ""
        if all(block.kept for block in blocks):
            yield line


@cache
def _words(content: bytes) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", content.decode()))


@cache
def _without_macros(content: bytes, undefined: frozenset[str]) -> str:
    """Most patches bring no macro that a file has, so most calls are repeats."""
    return "".join(_without_blocks(content.decode(), undefined))


def earlier_form(path: str, content: bytes, undefined: Set[str], absent: Set[str]) -> bytes:
    """`content` while the macros `undefined` and the files `absent` have yet to come."""

    def unless_early(line: re.Match[str]) -> str:
        option, header = line.groups()
        included = header and posixpath.normpath(f"{posixpath.dirname(path)}/{header}")
        return "" if option in undefined or included in absent else line[0]

    text = content.decode()
    is_c = path.endswith((".c", ".h"))
    kept = _without_macros(content, _words(content).intersection(undefined)) if is_c else text
    kept = OPTION_OR_INCLUDE.sub(unless_early, kept)
    return content if kept == text else (re.sub(r"\n{3,}", "\n\n", kept).rstrip() + "\n").encode()
