# SPDX-License-Identifier: GPL-2.0
"""What users bring from their own board: dumps, captures and configs."""
