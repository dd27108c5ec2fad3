# SPDX-License-Identifier: GPL-2.0
"""scripts/slob figures. A small script stands in for the measurements."""

import platform
import re
import shlex

import pytest

from harness.base.version import VERSION
from harness.commands import cli
from harness.measure import figures
from support_cli import refused, slob

OUTPUT = """Linux 6.12

                          segregated SLOB  SLUB  ratio
Slab after boot, kB                    10    20  0.500
A row with a long title                 1     1  1.000

        segregated SLOB
Pair                  7
"""
PAGE = """Before.

.. figures one: Slab|Pair

::

  scripts/slob compare --first

  old

  lines

Between.

.. figures two: Slab

::

  scripts/slob compare --second
"""
FIRST = f"""
                       segregated SLOB  SLUB  ratio
  Slab after boot, kB               10    20  0.500

        segregated SLOB
  Pair                7

  Measured with version {VERSION} on Some Linux 1
"""


@pytest.fixture
def page(tmp_path, monkeypatch):
    (tmp_path / "scripts").mkdir()
    script = f"import sys\nprint({OUTPUT!r})\nsys.exit('--second' in sys.argv)\n"
    (tmp_path / "scripts/slob").write_text(script)
    (tmp_path / "page.rst").write_text(PAGE)
    monkeypatch.setattr(figures, "ROOT", tmp_path)
    monkeypatch.setattr(figures, "PAGE", tmp_path / "page.rst")
    monkeypatch.setattr(platform, "freedesktop_os_release", lambda: {"PRETTY_NAME": "Some Linux 1"})
    return tmp_path / "page.rst"


def test_a_table_is_replaced_and_the_rest_stays(page):
    for _ in range(2):
        slob("figures", "one")
        assert page.read_text() == PAGE.replace("\n  old\n\n  lines\n", FIRST)


def test_a_command_that_fails_keeps_the_tables_before_it(page):
    assert "two is left as it was" in refused("figures")
    assert page.read_text() == PAGE.replace("\n  old\n\n  lines\n", FIRST)


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("Slab|Pair", "Nothing", "no line"),
        ("Slab|Pair", "(", "malformed"),
        ("scripts/slob compare --first", "scripts/slob apply x", "has to run one of"),
        ("figures two", "figures one", "name of another"),
        ("figures one", "figures three", "no table 'one'"),
    ],
)
def test_a_bad_page_is_left_alone(old, new, reason, page):
    page.write_text(PAGE.replace(old, new))
    assert reason in refused("figures", "one")
    assert page.read_text() == PAGE.replace(old, new)


def test_the_real_page_has_valid_commands_and_no_empty_table():
    text = figures.PAGE.read_text()
    tables = figures.tables(text)
    assert len(slob("figures", "--list").stdout.splitlines()) == len(tables) > 0
    for found in figures.TABLE.finditer(text):
        assert re.search(r"(?s)\d.*\n  Measured .*\n$", found["lines"]), found["name"]
        program, *arguments = shlex.split(found["command"])
        if program == "scripts/slob":
            cli.parser().parse_args(arguments)
