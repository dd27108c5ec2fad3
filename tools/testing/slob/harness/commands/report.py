# SPDX-License-Identifier: GPL-2.0
"""Write a saved comparison as one HTML page with charts."""

import argparse
from pathlib import Path

from ..base.errors import SlobError
from ..base.files import write_files
from ..report import drawing, page
from ..results import storage
from .options import add_install_packages

FILE_NAME = "report.html"


def add_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("results", type=Path, metavar="RESULTS", help="a results.json, or its folder")
    add(
        "-o", "--output", type=Path, metavar="FILE", help=f"default: {FILE_NAME} beside the results"
    )
    add_install_packages(parser)


def run(args: argparse.Namespace) -> int:
    saved = storage.load(args.results)
    source = storage.file_at(args.results)
    output: Path = args.output or source.parent
    if output.is_dir():
        output /= FILE_NAME
    if output.exists() and (output.samefile(source) or not output.is_file()):
        raise SlobError(f"{output} cannot be replaced; choose another --output")

    drawing.install(args.install_packages)
    text = page.render(saved)
    target = output.resolve()
    write_files(target.parent, {target.name: text.encode(errors="replace")})
    print(output)
    return 0
