# SPDX-License-Identifier: GPL-2.0
"""Checking a config against what was asked for."""

import pytest

from harness.base import kconfig
from harness.base.errors import SlobError


def test_an_option_that_kconfig_dropped_is_an_error():
    wanted = "CONFIG_A=y\nCONFIG_B=y\n# CONFIG_B is not set\n"
    kconfig.verify(wanted, "CONFIG_A=y\n")
    with pytest.raises(SlobError, match="CONFIG_A is n, not y; CONFIG_B is y, not n"):
        kconfig.verify(wanted, "CONFIG_B=y\n")
