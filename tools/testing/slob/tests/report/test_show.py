# SPDX-License-Identifier: GPL-2.0
"""Saved results and their table. Every release has to read data/results-v1.json as it is."""

import re

import pytest

import saved_results
from harness.base import process
from harness.report import table
from harness.results import storage
from support import SLOB, VERSION_1, refused, shown_rows


@pytest.fixture(scope="module")
def rows():
    return shown_rows(VERSION_1)


@pytest.fixture(scope="module")
def rows_with_every_field(tmp_path_factory):
    results = saved_results.with_memory_costs(saved_results.version_1())
    return shown_rows(storage.save(results, tmp_path_factory.mktemp("show")))


def test_a_file_without_the_optional_fields_has_no_rows_for_them(rows):
    assert [row for row in rows if re.search("peak|Per-CPU|descriptors|Least|data", row[0])] == []


@pytest.mark.parametrize(
    "row",
    [
        ["Slab at the peak of the churn load, kB", "700", "1400", "0.500"],
        ["Slab after the churn load, kB", "300", "600", "0.500"],
        ["Per-CPU after the churn load, kB", "8", "8", "1.000"],
        ["Largest free block after the churn load, kB", "32", "64", "0.500"],
        ["Allocator data, B", "100", "200", "0.500"],
        ["Page descriptors, kB", "64", "128", "0.500"],
        ["Least RAM, kB", "9000", "18000", "0.500"],
    ],
    ids=lambda row: row[0],
)
def test_the_whole_cost_is_shown(row, rows_with_every_field):
    assert row in rows_with_every_field


def test_smaller_page_descriptors_come_with_their_caveat(rows, rows_with_every_field):
    caveat = ["Page descriptors are mapped in blocks, so only Free shows what is saved."]
    assert caveat in rows_with_every_field and caveat not in rows


def test_usage_lists_the_largest_first_and_sums_up_all(rows_with_every_field):
    rows = rows_with_every_field
    first = rows.index(["cache", "live", "rounding", "free", "tail", "metadata", "total"]) + 1
    assert rows[first] == ["cache17", "17.0", "1.0", "0.0", "0.5", "0.0", "18.5"]
    assert rows[first + 15 : first + 18] == [
        ["3 more", "3.0", "3.0", "0.0", "1.5", "0.0", "7.5"],
        ["all", "153.0", "18.0", "0.0", "9.0", "0.0", "180.0"],
        ["Slab", "181.0"],
    ]


def test_figures_are_medians_without_the_warm_up(rows):
    assert ["Slab after boot, kB", "1000 +-5.0%", "2000", "0.500"] in rows
    assert ["hackbench time, s", "1.000 +-0.0%", "2.000", "0.500"] in rows
    assert ["hackbench, 10^6 instr.", "250.0", "200.0", "1.250"] in rows


def test_the_debug_kernel_has_no_ratio(rows):
    assert ["segregated SLOB", "SLUB", "ratio"] in rows


def test_a_missing_counter_is_shown_as_missing(rows):
    assert ["perf cycles", "missing", "missing", "-"] in rows


def test_caches_are_grouped_and_add_up_to_slab(rows):
    first = rows.index(["cache", "segregated SLOB", "SLUB with SLUB_DEBUG", "difference"]) + 1
    assert rows[first : first + 4] == [
        ["only_slub + 3", "32", "92", "-60"],
        ["rest of Slab", "1068", "3008", "-1940"],
        ["total: Slab", "1100", "3100", "-2000"],
        [""],
    ]


def test_a_group_names_its_largest_caches():
    results = saved_results.version_1()
    assert table.render(results).endswith("  only_slub + 3: only_slub, dentry, filp, same")
    caches = results["kernels"][2]["runs"][0]["after"]["caches"]
    (alias,) = (cache for cache in caches if cache["name"] == "only_slub")
    caches.append({**alias, "name": "largest", "slabs": 99})
    assert table.render(results).endswith("  largest + 4: largest, only_slub, dentry, filp, ...")


def test_a_kernel_without_slabinfo_is_not_compared_with_nothing():
    results = saved_results.version_1()
    for run in results["kernels"][0]["runs"]:
        run["after"].pop("caches", None)
    assert table.render(results).endswith("only if both kernels have slabinfo.")


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("{", "is not JSON"),
        ("[]", "no format_version"),
        ('{"format_version": 2}', "has format version 2"),
        ('{"format_version": {"a": null}}', "is damaged: format_version is not a whole number"),
        ('{"format_version": 1}', "is damaged: accelerator is missing"),
    ],
)
def test_a_bad_file_is_refused(text, reason, tmp_path):
    (tmp_path / "results.json").write_text(text)
    assert reason in refused("show", tmp_path)


def test_a_path_that_is_no_text_is_still_shown(tmp_path):
    used = {"file": "my\udcff.config", "changed": [], "dropped": []}
    rows = shown_rows(storage.save({**saved_results.version_1(), "user_config": used}, tmp_path))
    assert [r"Changed for the guest in my\udcff.config: nothing"] in rows


def with_every_text_ending_in(ending, value, key=None):
    if isinstance(value, dict):
        return {k: with_every_text_ending_in(ending, each, k) for k, each in value.items()}
    if isinstance(value, list):
        return [with_every_text_ending_in(ending, each) for each in value]
    is_name = isinstance(value, str) and value and key not in ("kind", "accelerator")
    return value + ending if is_name else value


@pytest.mark.parametrize(
    ("code", "shown"),
    [
        ("\x1b]0;title\x07", r"\x1b]0;title\x07"),
        ("\x9b2J", r"\x9b2J"),
        ("\r\nSlab", r"\r\nSlab"),
        ("\u202e", r"\u202e"),
        ("<gr\xf6\xdfe>", "<gr\xf6\xdfe>"),
    ],
    ids=["title", "8-bit", "new line", "right to left", "letters"],
)
def test_names_stay_text_and_their_columns_stay_aligned(code, shown):
    results = saved_results.with_call_costs(
        saved_results.with_memory_costs(saved_results.version_1())
    )
    results["user_config"] = {"file": "config", "changed": ["CONFIG_A=y"], "dropped": []}
    text = table.render(with_every_text_ending_in(code, results))
    assert f"only_slub{shown} " in text
    assert text.replace("\n", "").isprintable()
    plain = table.render(with_every_text_ending_in("@" * len(shown), results))
    assert text.replace("'", "") == plain.replace("@" * len(shown), shown).replace("'", "")


def test_show_needs_only_the_standard_library():
    without_site_packages = [SLOB[0], "-I", "-S", SLOB[1]]
    assert "Slab after boot" in process.run([*without_site_packages, "show", VERSION_1])
