# SPDX-License-Identifier: GPL-2.0
"""What a config cannot show, what is untested about its kernel, and where the old SLOB wins."""

import textwrap
from collections.abc import Iterator

from ..base.config_file import Config, unsupported_options
from ..base.lines import LINES, in_words
from . import config_costs
from .architectures import NO_MMU

WIDTH = 88
FIGURES = "Documentation/mm/slob-figures.rst"


def _unknown(config: Config, arch: str | None) -> Iterator[str]:
    if not arch:
        yield "The architecture, which decides the DMA alignment and what was tested. Give --arch."
    if not config.line:
        yield "The kernel line, which decides what was tested. Give --kernel."
    symbols = [*unsupported_options(), *config_costs.symbols(arch)]
    if unset := [symbol for symbol in symbols if symbol not in config.settings]:
        yield f"Whether defaults or other layers turn on {in_words(unset, 'or')}."
    yield "Which of its options Kconfig drops for a dependency, and which it selects."


def _untested(config: Config, arch: str | None) -> Iterator[str]:
    if config.line not in LINES:
        return
    booted = LINES[config.line].booted
    if not booted:
        yield f"Linux {config.line}: the allocator has been compiled for it, but never booted."
    if not arch or (target := arch + NO_MMU * config.off("MMU")) in booted:
        return
    name = target.replace(NO_MMU, " without an MMU")
    if others := [line.name for line in LINES.values() if target in line.booted]:
        lines = in_words(others, "and")
        yield f"{name}: the allocator has been booted there only with Linux {lines}."
    else:
        yield f"{name}: the allocator has never been booted there."


def _old_slob(config: Config, arch: str | None) -> Iterator[str]:
    if config.off("MMU"):
        yield "On a small board without an MMU, it holds less slab memory and has less code."
    elif arch == "i386":
        yield "On i386 it holds a little less slab memory, and has less code."
    elif config.line in LINES and "SLOB" in LINES[config.line].allocator_symbols:
        yield "It has less code, which counts if flash is scarcer than RAM."


def paragraphs(config: Config, arch: str | None) -> Iterator[list[str]]:
    having = in_words((n for n, line in LINES.items() if "SLOB" in line.allocator_symbols), "and")
    sections = {
        "A partial config cannot show:": () if config.generated else _unknown(config, arch),
        "Untested:": _untested(config, arch),
        f"Where the old SLOB of Linux {having} is smaller ({FIGURES}):": _old_slob(config, arch),
    }
    wrapper = textwrap.TextWrapper(WIDTH, initial_indent="  ", subsequent_indent="    ")
    for title, items in sections.items():
        if rows := [row for item in items for row in wrapper.wrap(item)]:
            yield [title, *rows]
