# SPDX-License-Identifier: GPL-2.0
"""The kernel lines that the series fits."""

SUPPORTED_LINES = ("6.12", "6.1")
