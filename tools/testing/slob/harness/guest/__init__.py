# SPDX-License-Identifier: GPL-2.0
"""Booting a kernel in QEMU: its initramfs, its console and its verdict."""
