# SPDX-License-Identifier: GPL-2.0
"""A kernel line is one data file in lines/."""

import re
import subprocess
import sys
import tokenize

import pytest

from harness.base import kconfig
from harness.base.lines import DEFAULT_LINE, LINES, SUPPORTED_LINES, in_words
from harness.base.paths import ROOT, TOOLS
from harness.kernel import allocators, machines
from harness.series import dist
from harness.series.patches import PATCHES
from support import refusal_of

NEW_LINE = "99.1"


def test_exactly_the_first_line_is_the_default():
    assert [name for name, line in LINES.items() if line.default] == [DEFAULT_LINE]
    assert SUPPORTED_LINES[0] == DEFAULT_LINE


@pytest.mark.parametrize("line", LINES.values(), ids=LINES)
def test_a_line_names_only_what_exists(line):
    assert set(line.patches) <= {patch.name for patch in PATCHES if patch.optional}
    assert set(line.rivals) <= set(allocators.BY_NAME) - {allocators.OURS}
    assert {*line.profiles, *line.rt_profiles} <= set(machines.profile_names())


def test_some_line_builds_each_profile():
    assert [
        name for name in machines.profile_names() if not machines.load_profile(name).lines
    ] == []


def test_no_code_names_a_line():
    """Comments may give one as an example."""
    spellings = "|".join(name.replace(".", "[._]") for name in SUPPORTED_LINES)
    files = [ROOT / "scripts/slob", *(TOOLS / "harness").rglob("*.py")]
    assert TOOLS / "harness/base/lines.py" in files
    found = []
    for file in files:
        with file.open() as text:
            found += [
                f"{file}:{token.start[0]}"
                for token in tokenize.generate_tokens(text.readline)
                if token.type != tokenize.COMMENT
                and re.search(rf"(?<![\d.])({spellings})(?!\d)", token.string)
            ]
    assert found == []


@pytest.mark.parametrize(
    ("names", "text"), [("a", "a"), ("ab", "a or b"), ("abcd", "a, b, c or d")]
)
def test_any_number_of_lines_reads_as_a_list(names, text):
    assert in_words(names, "or") == text


@pytest.fixture(scope="module")
def with_new_line(tmp_path_factory):
    """Runs a copy of the project that has one more data file, and no other change."""
    root = tmp_path_factory.mktemp("project")
    files = dist.files()
    files[f"tools/testing/slob/lines/{NEW_LINE}.toml"] = f"""
        patches = {LINES[DEFAULT_LINE].patches}
        revealed = ["NEWLY_SHOWN"]
        allocator_symbols = ["SLUB", "SLAB"]
        rivals = ["slub"]
        debug_parameter = "slab_debug"
        profiles = ["smp"]
        rt_profiles = ["rt"]
        debian_rt = true
    """.encode()
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)

    def slob(*arguments):
        command = [sys.executable, root / "scripts/slob", *arguments]
        return subprocess.run(command, cwd=root, capture_output=True, text=True, timeout=60)

    return slob


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (["--kernel", "5.4"], f"is not {DEFAULT_LINE}, {NEW_LINE}, "),
        (["--kernel", NEW_LINE, "--profile", "rt"], f"{NEW_LINE}-rt"),
        (["--kernel", f"{NEW_LINE}.3", "--profile", "mips"], "profile mips needs Linux"),
        (["--kernel", f"{NEW_LINE}-rt", "--profile", "rt", "--rivals", "x"], "it has slub\n"),
    ],
)
def test_a_new_file_gives_compare_its_profiles_and_rivals(with_new_line, arguments, reason):
    assert reason in refusal_of(with_new_line("compare", *arguments))


def test_a_new_file_tells_check_config_which_allocators_there_are(with_new_line, tmp_path):
    (tmp_path / "config").write_text("CONFIG_SLOB=y\nCONFIG_SLAB=y\n")
    report = with_new_line("check-config", tmp_path / "config", "--kernel", NEW_LINE).stdout
    assert "this config gives SLAB.\n" in report
    assert re.search(rf"^Linux .*{NEW_LINE}.* drops the line", report, re.MULTILINE)


@pytest.mark.parametrize("linux", [DEFAULT_LINE], indirect=True)
def test_a_new_file_is_enough_to_write_the_series(with_new_line, tree, tmp_path):
    version, level = NEW_LINE.split(".")
    (tree / "Makefile").write_text(f"VERSION = {version}\nPATCHLEVEL = {level}\nSUBLEVEL = 0\n")
    done = with_new_line("series", "--tree", tree, "-o", tmp_path / "out", "--format", "openwrt")
    assert done.returncode == 0, done.stderr
    assert list((tmp_path / f"out/patches-{NEW_LINE}").glob("*.patch"))
    assert kconfig.parse((tmp_path / "out/slob.config").read_text())["NEWLY_SHOWN"] == "n"
