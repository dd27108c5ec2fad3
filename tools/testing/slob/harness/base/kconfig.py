# SPDX-License-Identifier: GPL-2.0
"""Reading kernel configs, and checking that Kconfig granted what was asked for."""

import re

from .errors import SlobError
from .paths import TOOLS

SETTING = re.compile(r"^(?:CONFIG_(\w+)=(.*)|# CONFIG_(\w+) is not set)$", re.MULTILINE)


def fragments(names: list[str]) -> str:
    return "".join((TOOLS / "configs" / f"{name}.config").read_text() for name in names)


def parse(text: str) -> dict[str, str]:
    """Symbol -> value, with "n" for one that is not set. A later line wins."""
    return {m[1] or m[3]: m[2] if m[1] else "n" for m in SETTING.finditer(text)}


def render(settings: dict[str, str]) -> str:
    return "".join(
        f"# CONFIG_{name} is not set\n" if value == "n" else f"CONFIG_{name}={value}\n"
        for name, value in settings.items()
    )


def verify(wanted: str, config: str) -> None:
    got = parse(config)
    wrong = [
        f"CONFIG_{name} is {got.get(name, 'n')}, not {value}"
        for name, value in parse(wanted).items()
        if got.get(name, "n") != value
    ]
    if wrong:
        raise SlobError("Kconfig did not accept the config: " + "; ".join(wrong))
