# SPDX-License-Identifier: GPL-2.0
"""The series against Kconfig as OpenWrt runs it, and against older point releases."""

import re
import shutil

import pytest

from building import I386, OURS, compile_ours, enabled, missing_symbols
from harness.base import kconfig, process
from harness.base.errors import SlobError
from harness.kernel import build, releases, source
from harness.series import layouts
from harness.series.plan import plan_for
from kernels import LINES_BETWEEN, OUR_SUITES, SMALL, TESTED_LINES, Guest
from support_cli import slob

pytestmark = pytest.mark.full

OPTIONS = "SMP CGROUPS MEMCG HARDENED_USERCOPY SLAB_FREELIST_HARDENED KFENCE SLOB_DEBUG"
# Most of a tree, and nothing that mm/ or Kconfig reads.
NOT_NEEDED = ["*/drivers/*.[ch]", "*/sound/*.[ch]", "*/boot/dts", "*/devicetree", "*/tools/perf"]


def test_openwrts_fragment_leaves_kconfig_nothing_to_ask(linux, tmp_path):
    build.Workspace(linux.tree.path, tmp_path, I386).make("defconfig")
    symbols = plan_for(linux.tree, harness=False).symbols
    _, files = layouts.LAYOUTS["openwrt"].arrange({}, linux.tree.line, symbols)
    config = tmp_path / ".config"
    # Like OpenWrt's, a config without SLUB_DEBUG, in which the lines are sorted.
    settings = kconfig.parse(config.read_text()) | {"SLUB_DEBUG": "n"}
    settings.pop("SLUB_DEBUG_ON")
    config.write_text(
        kconfig.render(dict(sorted((settings | kconfig.parse(files["slob.config"])).items())))
    )
    with linux.patched() as tree:
        space = build.Workspace(tree, tmp_path, I386)
        assert re.findall(r"^CONFIG_\w+", space.make("listnewconfig"), re.MULTILINE) == []
        space.make("olddefconfig")
    assert "Selected: " in slob("check-config", config).stdout


def check_release(release, folder):
    tree = folder / "linux"
    tree.mkdir(parents=True)
    options = ["--strip-components=1", *(f"--exclude={name}" for name in NOT_NEEDED)]
    process.run(["tar", "-xf", source.debian_archive(release), *options], cwd=tree)
    assert f"(Linux {release})" in slob("apply", tree).stdout
    space = build.Workspace(tree, folder / "objects", I386)
    space.configure(build.options_for(I386, []) + OURS.config + enabled(OPTIONS))
    objects, output = compile_ours(space)
    assert "warning:" not in output + space.make("mm/slab_common.o")
    assert missing_symbols(space, objects) == set(), release
    assert "removed from" in slob("apply", "--revert", tree).stdout


@pytest.mark.parametrize("line", [*TESTED_LINES, *LINES_BETWEEN])
def test_the_series_fits_every_point_release_that_debian_offers(line, tmp_path):
    offered = releases.offered(line)
    assert len(offered) > 1
    failures = {}
    for release in offered:
        try:
            check_release(release, tmp_path / release)
        except (AssertionError, SlobError) as error:
            failures[release] = str(error)
        shutil.rmtree(tmp_path / release)
    absent = [release for release, error in failures.items() if "does not serve it" in error]
    assert {release: failures[release] for release in failures.keys() - absent} == {}
    if absent:
        pytest.skip(f"{len(offered) - len(absent)} fit, and the mirror lacks {', '.join(absent)}")


@pytest.mark.parametrize(("line", "configs"), [("6.12", "kunit profiling"), ("6.1", "kunit")])
def test_the_oldest_release_that_debian_offers_passes_kunit(line, configs, tmp_path):
    oldest = next(iter(releases.offered(line)))
    Guest(oldest, "i386", configs, SMALL, extra_options=OUR_SUITES).check_kunit(tmp_path, "")
