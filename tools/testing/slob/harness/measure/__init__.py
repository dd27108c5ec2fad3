# SPDX-License-Identifier: GPL-2.0
"""The measurements, one module for each, and the comparison that runs them."""
