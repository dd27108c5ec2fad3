# SPDX-License-Identifier: GPL-2.0
"""The patch series: fitting it to a tree, installing it and writing it out."""
