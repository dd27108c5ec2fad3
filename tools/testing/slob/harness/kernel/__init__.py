# SPDX-License-Identifier: GPL-2.0
"""Kernel sources, machines and allocators, and building them."""
