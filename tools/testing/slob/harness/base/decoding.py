# SPDX-License-Identifier: GPL-2.0
"""Turning a user's file into text, without the escape codes that a terminal's log has."""

import codecs
import io
import re

from .errors import SlobError

MAX_BYTES = 16 << 20

# What curses and Windows' console send in place of a run of digits, spaces and a newline.
REPEAT = re.compile(r"(\d)\x1b\[(\d)b")
ACROSS = re.compile(r"\x1b\[\d*+[CG]")
DOWN = re.compile(r"\r?\x1b\[[\d;]*+[BEHdf]")
ESCAPE = re.compile(
    r"(?:\x1b|\^\[)\[[0-?]*+[ -/]*+[@-~]"  # colours and the like
    r"|\^M(?=[\r\n])"  # a return, copied from an editor
    r"|\x1b\][^\x07\x1b\n]*+(?:\x1b\\)?"  # window titles
    r"|\x1b[ -/]*+[0-~]"
    r"|[\x01-\x07\x0e-\x1f\x7f-\x9f\u200b-\u200f\u202a-\u202e\u2066-\u2069\ufeff]"
)


def decode(stream: io.BufferedIOBase) -> str:
    data = stream.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise SlobError(f"it is larger than {MAX_BYTES >> 20} MB")
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = data.decode("utf-16" if wide else "utf-8", errors="replace")
    text = REPEAT.sub(lambda run: run[1] * (1 + int(run[2])), text.replace("\0", ""))
    return ESCAPE.sub("", DOWN.sub("\r", ACROSS.sub(" ", text)))
