# SPDX-License-Identifier: GPL-2.0
"""A kernel's image holds the vmlinux that was built last, whatever ccache remembers."""

import os

from harness.kernel import build, machines

MAKEFILE = """\
vmlinux:
\tcp code $(O)/vmlinux
bzImage: vmlinux
\tcd $(O) && $(CC) -MD -MF piggy.d -c $(CURDIR)/piggy.S -o bzImage
"""


def test_a_second_build_does_not_get_the_first_ones_payload(tmp_path, monkeypatch):
    monkeypatch.setenv("SLOB_CACHE", str(tmp_path / "cache"))
    tree, objects = tmp_path / "linux", tmp_path / "objects"
    tree.mkdir()
    objects.mkdir()
    (tree / "Makefile").write_text(MAKEFILE)
    (tree / "piggy.S").write_text('.incbin "vmlinux"\n')
    # ccache does not remember what it compiled from files that are only a moment old.
    os.utime(tree / "piggy.S", (0, 0))
    monkeypatch.setitem(build.CCACHE_SETTINGS, "CCACHE_SLOPPINESS", "include_file_ctime")
    space = build.Workspace(tree, objects, machines.load_arch("x86_64"), ccache=True)

    for code in (b"first kernel", b"other kernel"):
        (tree / "code").write_bytes(code)
        space.make_image("building")
        assert code in (objects / "bzImage").read_bytes()
