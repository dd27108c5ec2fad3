# SPDX-License-Identifier: GPL-2.0
"""scripts/slob within this process, for commands that take less time than starting Python."""

import io
from contextlib import redirect_stderr, redirect_stdout
from subprocess import CompletedProcess

from harness.commands import cli
from support import refusal_of


def attempt(*arguments):
    with redirect_stdout(io.StringIO()) as out, redirect_stderr(io.StringIO()) as errors:
        try:
            status = cli.main(list(map(str, arguments)))
        except SystemExit as stop:
            status = stop.code
    return CompletedProcess(arguments, status, out.getvalue(), errors.getvalue())


def slob(*arguments):
    done = attempt(*arguments)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def refused(*arguments):
    return refusal_of(attempt(*arguments))
