# SPDX-License-Identifier: GPL-2.0
"""The saved results, and the readers of what a kernel reports."""
