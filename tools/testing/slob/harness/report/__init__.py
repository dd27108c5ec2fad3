# SPDX-License-Identifier: GPL-2.0
"""Saved results as a table of text and as an HTML page."""
