# SPDX-License-Identifier: GPL-2.0
"""What a kernel config means for the allocator."""

from ..base.config_file import Config, unsupported_options
from ..base.lines import LINES, SUPPORTED_LINES, in_words
from . import config_caveats, config_costs

NAME = "the segregated SLOB"
REMOVED_ALLOCATORS = {"SLOB": "the old first-fit SLOB", "SLAB": "SLAB"}


def booleans() -> set[str]:
    """The options that the report rests on, for which Kconfig takes only y and n."""
    choices = ["SLOB_SEGREGATED", "SLUB_TINY", *REMOVED_ALLOCATORS]
    others = ["SLAB_MERGE_DEFAULT", "SLOB_UNPADDED", "COMPILE_TEST", "MMU"]
    return {*choices, *others, *unsupported_options(), *config_costs.symbols(None)}


def _lines_with_and_without(symbol: str) -> tuple[str, str]:
    having = [name for name, line in LINES.items() if symbol in line.allocator_symbols]
    return in_words(having, "or"), in_words((name for name in LINES if name not in having), "or")


def _other_allocator(config: Config) -> str:
    def selects(symbol: str) -> bool:
        offered = not config.line or symbol in LINES[config.line].allocator_symbols
        return offered and config.on(symbol)

    for symbol, old in REMOVED_ALLOCATORS.items():
        if selects(symbol):
            having, lacking = _lines_with_and_without(symbol)
            return old if config.line else f"{old} on Linux {having} and SLUB on {lacking}"
    return "SLUB_TINY" if selects("SLUB_TINY") else "SLUB"


def _why_not(config: Config) -> str | None:
    value = config.settings.get("SLOB_SEGREGATED")
    if config.line not in (None, *SUPPORTED_LINES):
        return f"The series is for Linux {in_words(SUPPORTED_LINES, 'and')}, not {config.line}."
    if config.on("COMPILE_TEST"):
        return "CONFIG_COMPILE_TEST=y hides CONFIG_SLOB_SEGREGATED."
    if value is None and config.generated:
        return "Kconfig did not know CONFIG_SLOB_SEGREGATED, so the series is not in that tree."
    if value == "n" and "SLOB_SEGREGATED" in config.layers:
        return f"Set CONFIG_SLOB_SEGREGATED=y after this: {config.cited('SLOB_SEGREGATED')}."
    if value != "y":
        return "Set CONFIG_SLOB_SEGREGATED=y."
    return None


def _verdict(config: Config, blockers: list[str]) -> list[str]:
    if reason := _why_not(config):
        known = config.line in (None, *SUPPORTED_LINES)
        instead = f": this config gives {_other_allocator(config)}" if known else ""
        return [f"Not selected{instead}.", reason]
    if blockers:
        return [f"Selected, but {NAME} will not build with this config."]
    # Kconfig would have dropped the others, so then the line was added by hand.
    if config.generated and not any(map(config.on, ("SLUB", "SLAB", "SLOB"))):
        return [f"Selected: this config gives {NAME}."]
    return [
        f"Selected, if the series is in the tree: this config asks for {NAME}.",
        "Kconfig has yet to process it. To be sure, check the .config of the finished build.",
    ]


def _old_symbol(config: Config) -> list[str]:
    if not config.on("SLOB"):
        return []
    having, lacking = _lines_with_and_without("SLOB")
    return [
        f"CONFIG_SLOB=y does not select {NAME}. On Linux {having} it means the old SLOB.",
        f"Linux {lacking} drops the line without a word, and then uses SLUB.",
    ]


def check(config: Config, arch: str | None) -> tuple[bool, str]:
    """Whether it builds a kernel with the allocator, and the report."""
    blockers = [f"  {config.cited(name)}" for name in unsupported_options() if config.on(name)]
    costs = [
        row
        for effect, causes in config_costs.found(config, arch).items()
        for row in (f"  {effect}:", *(f"    {cause}" for cause in causes))
    ]
    paragraphs = [
        _verdict(config, blockers),
        _old_symbol(config),
        ["Not supported; each of these stops its build:", *blockers] if blockers else [],
        ["What reduces its gain:", *costs] if costs else [],
        ["Nothing in it reduces the gain."] if config.generated and not costs else [],
        *config_caveats.paragraphs(config, arch),
    ]
    report = "\n\n".join("\n".join(rows) for rows in paragraphs if rows)
    return not blockers and not _why_not(config), report
