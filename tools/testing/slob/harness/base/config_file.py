# SPDX-License-Identifier: GPL-2.0
"""Reading a kernel config as a user has it: packed, pasted or only a fragment."""

import gzip
import io
import lzma
import re
import zlib
from dataclasses import dataclass
from pathlib import Path

from . import decoding, kconfig
from .errors import SlobError
from .paths import ROOT

HEADER = re.compile(r"^# Linux/\S{1,20} (\d{1,3}\.\d{1,3})\S{0,80} Kernel Configuration$", re.M)
OTHER_HEADER = re.compile(r"DO NOT EDIT\.\n# (?!Linux/)(.{1,80}) Configuration$", re.M)
GZIP_MAGIC, XZ_MAGIC = b"\x1f\x8b", b"\xfd7zXZ"


@dataclass(frozen=True)
class Config:
    settings: dict[str, str]
    line: str | None  # "6.12"
    generated: bool  # by Kconfig, and so complete: a missing symbol is off

    def on(self, symbol: str) -> bool:
        return self.settings.get(symbol) == "y"


def read(text: str, line: str | None) -> Config:
    text = "\n".join(row.strip() for row in text.splitlines())
    if not (settings := kconfig.parse(text)):
        raise SlobError("it is not a kernel config: it has no CONFIG_ line")
    header = HEADER.search(text)
    if not header and (other := OTHER_HEADER.search(text)):
        raise SlobError(f"it is the config of {other[1]}; give the .config in the kernel's folder")
    generated = bool(header) and line in (None, header and header[1])
    return Config(settings, line or (header[1] if header else None), generated)


def _unpacked(file: io.BufferedReader) -> io.BufferedIOBase:
    if file.peek().startswith(GZIP_MAGIC):
        return gzip.GzipFile(fileobj=file)
    return lzma.LZMAFile(file) if file.peek().startswith(XZ_MAGIC) else file


def load(path: Path, line: str | None = None) -> Config:
    try:
        with path.open("rb") as file:
            return read(decoding.decode(_unpacked(file)), line)
    except (SlobError, EOFError, zlib.error, gzip.BadGzipFile, lzma.LZMAError) as error:
        raise SlobError(f"{path}: {error}") from None


def unsupported_options() -> list[str]:
    header = (ROOT / "include/linux/slob_options.h").read_text()
    return re.findall(r"^#\s*error .*does not support CONFIG_(\w+)", header, re.MULTILINE)
