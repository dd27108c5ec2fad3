# SPDX-License-Identifier: GPL-2.0
"""Which cases of mm/slob_kunit/ a guest has to skip, by its config, nodes and command line."""

import re
import tomllib

from harness.base import kconfig
from harness.base.paths import TOOLS

# Condition -> the reasons that kunit_skip() gives for it, and by suite the cases that it skips.
SKIPS = tomllib.loads((TOOLS / "tests/helpers/skips.toml").read_text())
# The suites that need an option besides that of their kind.
EXTRA_OPTION = {"slab_contract_memcg": "MEMCG", "slob_percpu": "SLOB_PERCPU"}
# The suites and cases that only a kernel with kmalloc_nolock() and its companions has.
SINCE_6_18 = re.compile(r"nolock|sheaf|^slab_contract_realloc\.")
END_SHARING = {
    "SLAB_FREELIST_HARDENED",
    "SLAB_FREELIST_RANDOM",
    "RANDOM_KMALLOC_CACHES",
    "KMALLOC_PARTITION_CACHES",
    "MEM_ALLOC_PROFILING",
}


def predict(config, nodes, cmdline):
    """The names, as suite.case, for the text of a built .config."""
    options = {name for name, value in kconfig.parse(config).items() if value == "y"}
    holds = conditions(config, options, nodes, cmdline)
    since_6_18 = version_of(config) >= (6, 18)
    return {
        f"{suite}.{case}"
        for condition, skip in SKIPS.items()
        if holds[condition]
        for suite, cases in skip["cases"].items()
        if is_built(suite, options)
        for case in cases
        if since_6_18 or not SINCE_6_18.search(f"{suite}.{case}")
    }


def version_of(config):
    return tuple(map(int, re.search(r"(?m)^# Linux/\S+ (\d+)\.(\d+)", config).groups()))


def is_built(suite, options):
    kind = "SLOB_KUNIT_TEST" if suite.startswith("slob_") else "SLAB_CONTRACT_KUNIT_TEST"
    return {kind, EXTRA_OPTION.get(suite, kind)} <= options


def switch(cmdline, pattern, on, default):
    """The last boot parameter that matches `pattern` decides, by what its group holds."""
    found = [match[1] for word in cmdline.split() if (match := re.fullmatch(pattern, word))]
    return found[-1] == on if found else default


def debug_letters(options, cmdline):
    """What slab_debug turns on in every cache."""
    letters = "FZPU" if "SLUB_DEBUG_ON" in options else ""
    for asked in re.findall(r"(?<!\S)sl[au]b_debug(?:=(\S*))?(?!\S)", cmdline):
        if not re.fullmatch("[FZPU]*", asked):
            raise ValueError(f"cannot predict the skips for slab_debug={asked}: use F, Z, P or U")
        letters = asked or "FZPU"
    if options.isdisjoint({"SLOB_DEBUG", "SLUB_DEBUG"}):
        return set()
    return set(letters) - set("ZP" if {"SLOB_SEGREGATED", "KASAN"} <= options else "")


def conditions(config, options, nodes, cmdline):
    """Whether each condition of skips.toml holds."""
    version = version_of(config)
    before_6_12 = version < (6, 12)
    ours, kasan = "SLOB_SEGREGATED" in options, "KASAN" in options

    # A case runs on the first CPU, and every guest has memory on that CPU's node.
    node_of_cpu = [node for node in nodes for _ in range(node.cpus)]
    node_of_cpu = node_of_cpu[: int(kconfig.parse(config).get("NR_CPUS", 1))]
    others = nodes[1:] if "NUMA" in options else ()
    remote = next((node for node in others if node.memory_mb), None)
    borrowers = [node for node in node_of_cpu[1:] if node.memory_mb or not others]

    def initialises(moment):
        default = f"INIT_ON_{moment.upper()}_DEFAULT_ON" in options
        return switch(cmdline, rf"init_on_{moment}=([01])", "1", default)

    letters = debug_letters(options, cmdline)
    merging = switch(cmdline, "sl[au]b_(no|)merge", "", "SLAB_MERGE_DEFAULT" in options)
    merging &= "KASAN_GENERIC" not in options
    sharing = merging and options.isdisjoint(END_SHARING)
    unaccounted = re.search(r"cgroup\.memory=\S*nokmem|cgroup_disable=\S*memory", cmdline)

    return {
        "never": False,
        "no_dma_zone": "ZONE_DMA" not in options,
        "no_dma32_zone": "ZONE_DMA32" not in options,
        "one_cpu": len(node_of_cpu) == 1,
        "one_cpu_with_memory": not borrowers,
        "no_cpu_hotplug": "HOTPLUG_CPU" not in options,
        "no_remote_node": not remote,
        "remote_node_without_cpu": remote and not remote.cpus,
        "no_node_without_memory": not any(node.cpus and not node.memory_mb for node in others),
        "preempt_rt": "PREEMPT_RT" in options,
        "no_tracepoints": "TRACEPOINTS" not in options,
        "no_lockdep": "LOCKDEP" not in options,
        "no_budget": switch(cmdline, r"slob_percpu_kb=(-?\d+)", "0", False),
        "no_slabinfo": "SLOB_SLABINFO" not in options,
        "no_vmap_stack": "VMAP_STACK" not in options,
        "no_profiling": "MEM_ALLOC_PROFILING" not in options,
        "slub_tiny": "SLUB_TINY" in options,
        "slub_rcu_debug": "SLUB_RCU_DEBUG" in options,
        "before_6_12": before_6_12,
        "before_7_1": version < (7, 1),
        "before_7_3": version < (7, 3),
        "slub_before_6_6": version < (6, 6) and not ours,
        "slub_from_7_0": version >= (7, 0) and not ours,
        "no_mmu": "MMU" not in options,
        "not_x86": "X86" not in options,
        "kasan": kasan,
        "debugged_kmalloc": kasan or letters,
        "debugged_kmalloc_before_6_12": (kasan or letters) and before_6_12,
        "poison": "P" in letters,
        "no_init_on_alloc": not initialises("alloc"),
        "no_init_on_free": not initialises("free"),
        "merging": merging,
        "no_merging": not merging or letters,
        "sharing": sharing,
        "no_sharing": not sharing,
        "hardened_usercopy": "HARDENED_USERCOPY" in options,
        "no_user_windows": "HARDENED_USERCOPY" not in options and (ours or version >= (6, 6)),
        "unaccounted_memcg": "MEMCG" in options and unaccounted,
    }
