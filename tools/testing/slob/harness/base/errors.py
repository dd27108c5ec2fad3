# SPDX-License-Identifier: GPL-2.0
"""The one kind of failure that is shown without a traceback."""


class SlobError(Exception):
    """The message names the cause and, where there is one, the remedy."""
