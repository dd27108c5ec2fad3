# SPDX-License-Identifier: GPL-2.0
"""The search for the least RAM."""

import pytest

import saved_boots
from harness.guest import qemu
from harness.measure import least_ram


@pytest.mark.parametrize("need", [1, 9000, 9024, 65536])
def test_bisection_ends_at_the_first_step_that_is_enough(need):
    tried = []
    least = least_ram.bisect(65536, lambda kb: tried.append(kb) or kb >= need)
    assert need <= least < need + least_ram.STEP_KB
    assert len(tried) == 11


def test_each_search_finds_its_own_limit_and_later_ones_are_short():
    needs = iter([12288] * 11 + [12384] * 5 + [12160] * 5)
    assert least_ram.searches(65536, lambda kb: kb >= next(needs), 3) == [12288, 12384, 12160]
    assert list(needs) == []


@pytest.mark.parametrize("later", [8192, 20480])
def test_a_limit_far_from_the_first_is_still_found(later):
    needs = iter([12288] * 11)
    assert least_ram.searches(65536, lambda kb: kb >= next(needs, later), 2) == [12288, later]


def test_every_trial_is_kept_with_its_verdict(tmp_path, monkeypatch):
    def run(label, boots):
        (boot,) = boots
        if int(boot.command[-1].removesuffix("k")) < 12000:
            raise qemu.GuestError(boot, "too little", "")

    monkeypatch.setattr(qemu, "run", run)
    least = least_ram.search(saved_boots.MACHINE, tmp_path, tmp_path, tmp_path / "ram", 60, 2)
    assert (least["kb"], least["searches_kb"]) == (12000, [12000, 12000])
    verdicts = {trial["kb"]: trial["failure"] for trial in least["trials"]}
    assert (verdicts[12000 - least_ram.STEP_KB], verdicts[12000]) == ("too little", None)
    assert len({trial["console_log"] for trial in least["trials"]}) == len(least["trials"])
