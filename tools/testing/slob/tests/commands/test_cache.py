# SPDX-License-Identifier: GPL-2.0
"""The cache command, on a cache of a few files."""

import fcntl
import os
import subprocess

import pytest

from support import SLOB
from support_cli import refused, slob

ENTRY = "0123456789abcdef"
REBUILT = [f"kernels/{ENTRY}/image", f"sources/{ENTRY}/linux/Makefile", "ccache/0/object"]
REBUILT += [f"sources/{ENTRY}.partial/linux/Makefile"]
KEPT = ["downloads/linux-source-6.12/linux.tar.xz", "sources/my-own/main.c"]


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SLOB_CACHE", str(tmp_path))
    for name in REBUILT + KEPT:
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text("x")
    return tmp_path


def files(cache):
    return {str(path.relative_to(cache)) for path in cache.glob("*/**/*") if path.is_file()}


def test_each_folder_has_its_size_and_nothing_is_removed(cache):
    (cache / KEPT[0]).write_bytes(b"x" * (5 << 19))
    rows = {row.split()[1]: row.split()[0] for row in slob("cache").stdout.splitlines()[1:]}
    assert rows == {"ccache": "1", "downloads": "3", "kernels": "1", "sources": "1", "total": "3"}
    assert files(cache) == {*REBUILT, *KEPT}


def sizes_as_a_plain_user():
    as_user = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] if os.geteuid() == 0 else []
    done = subprocess.run([*as_user, *SLOB, "cache"], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return [row.split()[1] for row in done.stdout.splitlines()[1:]], done.stderr


def test_an_unreadable_folder_only_draws_a_warning(cache):
    (cache / "lost+found").mkdir(mode=0)
    names, warnings = sizes_as_a_plain_user()
    assert names == ["ccache", "downloads", "kernels", "lost+found", "sources", "total"]
    assert "could not be read" in warnings


def test_a_lock_file_that_another_user_left_is_no_obstacle(cache):
    (cache / "in-use.lock").touch(mode=0o444)
    assert sizes_as_a_plain_user() == (["ccache", "downloads", "kernels", "sources", "total"], "")


def test_pruning_keeps_the_downloads_and_what_is_not_ours(cache):
    slob("cache", "--prune")
    assert files(cache) == set(KEPT)


def test_a_cache_in_use_is_not_pruned(cache):
    with (cache / "in-use.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_SH)
        assert "another run is using" in refused("cache", "--prune")
    assert files(cache) == {*REBUILT, *KEPT}
