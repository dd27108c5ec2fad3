# SPDX-License-Identifier: GPL-2.0
"""Results with made-up figures, on top of a file that the first release could have written."""

import json

from support import VERSION_1


def version_1():
    return json.loads(VERSION_1.read_text())


def _run(kind, **fields):
    idle = {moment: {"slab_kb": 1, "free_kb": 1} for moment in ("boot", "after")}
    return {"kind": kind, "qemu_command": [], "console_log": f"{kind}.log", **idle, **fields}


def with_memory_costs(results):
    """Peaks, a second load, fixed costs and --usage. The rival's figures are twice ours."""
    for scale, kernel in enumerate(results["kernels"][:2], start=1):

        def snapshot(kb, scale=scale):
            blocks = [9] * (3 + scale) + [0, 0]
            return {"slab_kb": kb * scale, "free_kb": 1, "percpu_kb": 8, "free_blocks": blocks}

        kernel["runs"] += [
            _run("warm-up", peak=snapshot(4000)),
            _run("load", load="churn", peak=snapshot(700), after=snapshot(300)),
        ]
        kernel["runs"][0]["boot"]["present_pages"] = 2048
        kernel["data_bytes"] = {"allocator": 100 * scale}
        kernel["page_descriptor_bytes"] = 32 * scale
        trials = [{"kb": 9000 * scale, "console_log": "trial.log", "failure": None}]
        kernel["least_ram"] = {"kb": 9000 * scale, "step_kb": 32, "hackbench": [], "trials": trials}

    sizes = {"rounding": 1024, "free": 0, "tail": 512, "metadata": 0}
    caches = [{"name": f"cache{n}", "bytes": {"live": n * 1024, **sizes}} for n in range(18)]
    accounted = {"slab_kb": 181, "free_kb": 1, "usage": caches}
    run = _run("usage", boot=accounted, after=accounted)
    results["usage"] = {**version_1()["kernels"][0], "runs": [run]}
    return results


def with_call_costs(results):
    """--operations, --latency and --slab-debug. The first rival's figures are twice ours."""
    results["slab_debug"] = []
    for scale, kernel in enumerate(results["kernels"], start=1):
        case = {
            "calls": 200,
            "objects_per_call": 1,
            "alloc": {"within": [[20 * scale, 98], [45 * scale, 1]], "pages": [[495 * scale, 1]]},
            "free": {"within": [[15 * scale, 100]], "pages": []},
            "locked": 100 * scale,
            "irq_switches": 0,
        }
        share = {
            "instructions": 10**8,
            "in_allocator": scale * 10**7,
            "locked": 0,
            "irq_switches": 0,
            "functions": {"kfree": 1},
        }
        kernel["bench"] = {"cases": {"live-1000": case}, "hackbench": share}
        kernel["latency"] = {
            "interval_us": 200,
            "slabinfo_read": scale != 2,
            "nanoseconds": [[1000 * scale, 999], [8000 * scale, 1]],
            "maxima": [8000 * scale],
        }
        runs = [
            {
                "flags": flags,
                "console_log": "flags.log",
                "hackbench": (100 + added * scale) * 10**6,
                "forks_and_files": 1,
            }
            for flags, added in (("", 0), ("P", 20))
        ]
        names = {key: kernel[key] for key in ("allocator", "label")}
        results["slab_debug"].append({**names, "runs": runs})
    del results["slab_debug"][2:]
    return results
