# SPDX-License-Identifier: GPL-2.0
"""Running tests that others wrote. Each suite returns case -> PASS, SKIP or FAIL."""

import re
from collections import Counter

import checks
from harness.base import process
from harness.guest import console
from kernels import debian_source

# With how many operations to ask of each.
STRESSORS = {
    **{"fork": 100, "vfork": 100},
    **{"sock": 4, "sockpair": 2000, "udp": 2000},
    **{"pipe": 4000},
    **{"dentry": 2000, "dir": 1000},
    **{"vm": 2000, "mmap": 4, "mremap": 4, "brk": 2000},
}


def kunit_module(guest, folder, module, suite, cmdline=""):
    cmdline += f" kunit.enable=1 kunit.filter_glob={suite}"
    boot = checks.run(
        guest, folder, "kunit-module", modules=[module], cmdline=cmdline, MODULE=module
    )
    return checks.tap_results(console.provoked(boot.console())["suite"])


def kasan(guest, folder):
    return kunit_module(guest, folder, "kasan_test", "kasan")


def kfence(guest, folder):
    return kunit_module(guest, folder, "kfence_test", "kfence", "kfence.sample_interval=50")


def kmem(guest, folder):
    sources = debian_source(guest.line).tree.path / "tools/testing/selftests/cgroup"
    program = folder / "test_kmem"
    command = ["gcc", "-O2", "-static", "-pthread", "-D_GNU_SOURCE", "-o", program]
    process.run([*command, sources / "test_kmem.c", sources / "cgroup_util.c"])
    boot = checks.run(guest, folder, "kmem", files=[program], extra_seconds=1800)
    return checks.tap_results(boot.report()["results"])


def stress_ng(guest, folder):
    wanted = " ".join(f"{name}:{operations}" for name, operations in STRESSORS.items())
    report = checks.run(
        guest, folder, "stress-ng", programs=["stress-ng"], extra_seconds=900, STRESSORS=wanted
    ).report()

    def passed(name):
        worked = re.search(rf"\] {name} +[1-9]\d* ", report[name])
        return worked and " successful run completed" in report[name]

    return {name: "PASS" if passed(name) else "FAIL" for name in STRESSORS}


def rcuscale(guest, folder):
    log = checks.run(guest, folder, "rcuscale", modules=["torture", "rcuscale"]).console()
    finished = re.search(r"Total time taken by all kfree'ers: [1-9]\d* ns, loops: [1-9]", log)
    return {"kfree": "PASS" if finished else "FAIL"}


def counting_module(guest, folder, module):
    boot = checks.run(
        guest, folder, "test-module", modules=[module], extra_seconds=3600, MODULE=module
    )
    passed, ran = map(int, re.search(r": (\d+) of (\d+) tests passed", boot.console()).groups())
    return {module: "PASS" if passed == ran > 0 else "FAIL"}


def maple_tree(guest, folder):
    return counting_module(guest, folder, "test_maple_tree")


def xarray(guest, folder):
    return counting_module(guest, folder, "test_xarray")


def passes(suite, guest, folder):
    results = suite(guest, folder)
    print(f"\n{guest.allocator}: {dict(Counter(results.values()))}")
    for name, status in results.items():
        if status != "PASS":
            print(f"  {status} {name}")
    return results


def check_beside_slub(suite, guest, folder):
    ours, slub = (passes(suite, each, folder) for each in (guest, guest.twin))
    expected = {name for name, status in slub.items() if status == "PASS"}
    assert expected
    assert {name: ours.get(name) for name in expected if ours.get(name) != "PASS"} == {}
