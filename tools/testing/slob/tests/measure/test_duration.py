# SPDX-License-Identifier: GPL-2.0
"""The forecast that compare starts with."""

import os
import re
from dataclasses import replace

from harness.base.lines import DEFAULT_LINE
from harness.kernel import allocators, machines
from harness.measure import duration, hackbench
from harness.measure.experiment import Experiment
from support import refused

PROFILE = machines.load_profile("smp")
DEFAULT = Experiment(PROFILE, 2, 256, hackbench.parse(PROFILE.hackbench), repeats=5)
EVERY_ALLOCATOR = allocators.select(DEFAULT_LINE, None)


def minutes(experiment=DEFAULT, chosen=EVERY_ALLOCATOR, cpus=2):
    """From cold, and with the kernels cached."""
    text = duration.forecast(experiment, chosen, cpus)
    return tuple(map(int, re.search(r"(\d+) minutes .* or (\d+) if", text).groups()))


def test_the_forecast_follows_the_work_and_the_cpus():
    cold, cached = minutes()
    assert cold > cached > 0
    assert minutes(chosen=EVERY_ALLOCATOR[:1])[0] < cold
    assert minutes(cpus=16)[0] < cold
    for more in ({"repeats": 50}, {"hackbench": hackbench.parse("-l 9000")}, {"least_ram": True}):
        assert minutes(replace(DEFAULT, **more))[1] > cached


def test_a_users_workload_leaves_the_forecast_open():
    assert "about" in duration.forecast(DEFAULT, EVERY_ALLOCATOR, 2)
    assert "at least" in duration.forecast(replace(DEFAULT, workload="true"), EVERY_ALLOCATOR, 2)


def test_it_comes_before_the_source_is_fetched(tmp_path):
    env = {**os.environ, "SLOB_CACHE": str(tmp_path / "cache")}
    said = refused("compare", "--tarball", "missing.tar.xz", cwd=tmp_path, env=env)
    assert said.startswith("expect about ")
    assert "missing.tar.xz is not a file" in said
