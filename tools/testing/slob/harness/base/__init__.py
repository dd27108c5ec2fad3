# SPDX-License-Identifier: GPL-2.0
"""What every other package needs: errors, processes, the download store and configs."""
