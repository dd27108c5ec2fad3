# SPDX-License-Identifier: GPL-2.0
"""Reading a kernel config as a user has it: packed, pasted, only a fragment, or in layers."""

import codecs
import gzip
import io
import lzma
import re
import zlib
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from . import decoding, kconfig
from .errors import SlobError
from .lines import LINES, in_words
from .paths import ROOT
from .printable import printable
from .progress import say

MAX_LAYERS = 64
WARNINGS_SHOWN = 10

HEADER = re.compile(r"^# Linux/\S{1,20} (\d{1,3}\.\d{1,3})\S{0,80} Kernel Configuration$", re.M)
OTHER_HEADER = re.compile(r"DO NOT EDIT\.\n# (?!Linux/)(.{1,80}) Configuration$", re.M)
END_OF_LAST_MENU = "# end of Kernel hacking"
GZIP_MAGIC, XZ_MAGIC = b"\x1f\x8b", b"\xfd7zXZ"
BYTE_ORDER_MARK = "\ufeff"

MEANT_AS_SETTING = re.compile(r"[^#]*CONFIG_|\W*CONFIG_\w++\s++is\s++not\s++set")
SECOND_SETTING = re.compile(r"CONFIG_\w++=[ymn]\s*+(?:CONFIG_|# CONFIG_\w++ is not set)|.*\r.")


@dataclass
class Config:
    line: str | None  # "6.12"
    generated: bool = False  # by Kconfig, and so complete: a missing symbol is off
    settings: dict[str, str] = field(default_factory=dict)
    layers: dict[str, Path] = field(default_factory=dict)  # by symbol, if there are several

    def on(self, symbol: str) -> bool:
        """Kconfig drops a symbol that the line lacks. One that it wrote is from a backport."""
        lacking = not self.generated and self.line in LINES and symbol in LINES[self.line].lacks
        return self.settings.get(symbol) == "y" and not lacking

    def off(self, symbol: str) -> bool:
        return self.settings.get(symbol) == "n"

    def cited(self, symbol: str) -> str:
        """The symbol's line, for a report."""
        text = f"CONFIG_{symbol}{' is not set' if self.off(symbol) else '=y'}"
        return printable(f"{text} ({self.layers[symbol]})" if symbol in self.layers else text)


@dataclass(frozen=True)
class _Layer:
    path: Path
    rows: list[str]
    line: str | None  # in its header


def _unpacked(file: io.BufferedReader) -> io.BufferedIOBase:
    if file.peek().startswith(GZIP_MAGIC):
        return gzip.GzipFile(fileobj=file)
    return lzma.LZMAFile(file) if file.peek().startswith(XZ_MAGIC) else file


def _layer(path: Path) -> _Layer:
    try:
        with path.open("rb") as file:
            marked = file.peek().startswith(codecs.BOM_UTF8)
            text = decoding.decode(_unpacked(file))
    except (SlobError, EOFError, zlib.error, gzip.BadGzipFile, lzma.LZMAError) as error:
        raise SlobError(f"{path}: {error}") from None
    rows = kconfig.rows(BYTE_ORDER_MARK + text if marked else text)
    trimmed = [row.strip() for row in text.replace("\xa0", " ").splitlines()]
    header = HEADER.search("\n".join(trimmed))
    if not header and (other := OTHER_HEADER.search("\n".join(trimmed))):
        advice = "give the .config in the kernel's folder, or the kernel's layers"
        raise SlobError(f"{path}: it is the config of {printable(other[1])}; {advice}")
    if "CONFIG_" not in text and any(row and not row.startswith("#") for row in trimmed):
        raise SlobError(f"{path}: it is not a kernel config: it has no CONFIG_ line")
    # Odd spaces in Kconfig's own header show that pasting has changed every line.
    pasted = header and header[0] not in rows
    return _Layer(path, trimmed if pasted else rows, header[1] if header else None)


def _why_ignored(row: str) -> str:
    if row.startswith(BYTE_ORDER_MARK):
        return "the file starts with a byte order mark"
    if row[0].isspace():
        return "it is indented"
    if kconfig.ASSIGNMENT.match(row):
        return "its value is invalid"
    if not kconfig.UNSET.match(row):
        return 'it is neither CONFIG_NAME=VALUE nor "# CONFIG_NAME is not set"'
    return 'text follows "is not set", which only older kernels allow'


def _settings(layer: _Layer, line: str | None, booleans: Collection[str]) -> dict[str, str | None]:
    """None for a symbol with invalid values only. Warns of lines that do less than they seem to."""
    text_after_unset = line in LINES and LINES[line].text_after_unset
    settings: dict[str, str | None] = {}
    warnings = []
    for number, row in enumerate(layer.rows, 1):
        name, value = kconfig.setting(row, text_after_unset) or ("", None)
        if name in booleans and value not in ("y", "n"):
            value = None
        if name:
            settings[name] = value or settings.get(name)
        if SECOND_SETTING.match(row) and "CONFIG_" in row[3:]:
            warnings.append((number, "all but the start of this line, as a line feed is missing"))
        elif not value and MEANT_AS_SETTING.match(row):
            warnings.append((number, f"this line, as {_why_ignored(row)}"))
    for number, what in warnings[:WARNINGS_SHOWN]:
        excerpt = printable(layer.rows[number - 1][:80])
        say(f"slob: warning: {layer.path}: line {number}: Kconfig ignores {what}: {excerpt}")
    if more := warnings[WARNINGS_SHOWN:]:
        say(f"slob: warning: {layer.path}: Kconfig ignores {len(more)} more line(s)")
    return settings


def _as_kconfig_wrote_it(layer: _Layer) -> bool:
    """Neither cut short nor with a fragment appended that overrides a line."""
    names = [name for name, _ in filter(None, map(kconfig.setting, layer.rows))]
    ended = END_OF_LAST_MENU.split() in map(str.split, layer.rows)
    return bool(layer.line) and ended and len(set(names)) == len(names)


def load(*paths: Path, line: str | None = None, booleans: Collection[str] = ()) -> Config:
    """A later layer wins. Kconfig knows each symbol's type, and we know only of `booleans`."""
    if len(paths) > MAX_LAYERS:
        raise SlobError(f"a config can have at most {MAX_LAYERS} layers")
    layers = list(map(_layer, paths))
    named = sorted({layer.line for layer in layers if layer.line})
    if not line and len(named) > 1:
        raise SlobError(f"the layers are from Linux {in_words(named, 'and')}; give --kernel")
    config = Config(line or next(iter(named), None))
    config.generated = (
        len(layers) == 1 and named == [config.line] and _as_kconfig_wrote_it(layers[0])
    )
    merged: dict[str, str | None] = {}
    for layer in layers:
        # Merging drops the earlier layer's line, even for one that Kconfig then ignores.
        merged |= (settings := _settings(layer, config.line, booleans))
        config.layers |= dict.fromkeys(settings if len(layers) > 1 else (), layer.path)
    if not merged:
        raise SlobError(f"{in_words(map(str, paths), 'and')}: no CONFIG_ line sets anything")
    config.settings = {name: value for name, value in merged.items() if value}
    return config


def unsupported_options() -> list[str]:
    header = (ROOT / "include/linux/slob_options.h").read_text()
    return re.findall(r"^#\s*error .*does not support CONFIG_(\w+)", header, re.MULTILINE)
