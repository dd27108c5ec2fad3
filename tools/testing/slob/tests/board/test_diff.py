# SPDX-License-Identifier: GPL-2.0
"""scripts/slob diff, on dumps of real kernels."""

import json
import re

import pytest

from harness.base.paths import TOOLS
from harness.results import slabinfo
from support import rows_of
from support_cli import refused, slob

SLUB, OURS = (TOOLS / f"tests/data/dump-{name}.txt" for name in ("slub", "segregated"))
# The current format. filp shows no slab, and slob-shared is rounded up as far as it can be.
CURRENT = """\
Slab: 448 kB
slabinfo - version: 2.1
# name <active_objs> <num_objs> <objsize> <objperslab> <pagesperslab>
filp           8  21  192 21 1 : tunables 0 0 0 : slabdata  0  0 0
task_struct   38  39 2944  1 1 : tunables 0 0 0 : slabdata 33 34 0
kmalloc-480  500 510  480  8 1 : tunables 0 0 0 : slabdata 62 62 0
kmalloc-512   60  67  512  8 1 : tunables 0 0 0 : slabdata  9  9 0
slob-shared    0  65   64 64 1 : tunables 0 0 0 : slabdata  2  2 0
kmem_cache    92  97  136 30 1 : tunables 0 0 0 : slabdata  3  3 0
"""


def part(dump, name):
    meminfo, mark, rest = dump.read_text().partition("slabinfo - ")
    return meminfo if name == "meminfo" else mark + rest


@pytest.fixture
def file(tmp_path):
    def write(text):
        path = tmp_path / f"dump {len(list(tmp_path.iterdir()))}"
        path.write_text(text)
        return path

    return write


def diff(*arguments):
    done = slob("diff", "--json", *arguments)
    return json.loads(done.stdout), done.stderr


def test_totals_come_first_and_then_caches_by_their_change():
    done = slob("diff", SLUB, OURS)
    totals, caches, _ = done.stdout.split("\n\n")
    before, after = (int(re.search(r"^Slab: +(\d+)", d.read_text(), re.M)[1]) for d in (SLUB, OURS))
    assert totals.splitlines()[1].split()[:4] == [
        "Slab",
        *map(str, (before, after, after - before)),
    ]
    groups = caches[: caches.index(" other caches")]
    changes = [abs(int(text)) for text in re.findall(r" ([-+]\d+) ", groups)]
    assert len(changes) > 10
    assert changes == sorted(changes, reverse=True)
    assert done.stderr == ""


def test_json_has_every_cache_with_the_size_of_its_pages():
    result, _ = diff(SLUB, OURS)
    assert result["caches"]["task_struct"] == {
        "before_bytes": 14 * 8 * 4096,
        "after_bytes": 19 * 4096,
    }
    assert result["caches"]["dentry"] == {"before_bytes": 0, "after_bytes": 31 * 4096}
    for dump, key in ((SLUB, "before_bytes"), (OURS, "after_bytes")):
        caches = slabinfo.caches(part(dump, "slabinfo"))
        kilobytes = sum(4 * cache["slabs"] * cache["pages_per_slab"] for cache in caches)
        assert sum(cache[key] for cache in result["caches"].values()) == kilobytes * 1024
        assert result["totals"]["caches"][key] == kilobytes * 1024


@pytest.mark.parametrize("order", [(SLUB, OURS), (OURS, SLUB)])
def test_merged_caches_and_finer_classes_are_compared_together(order):
    groups = [set(group["names"]) for group in diff(*order)[0]["groups"]]
    for together in ({"dentry", "kmalloc-rcl-192"}, {"kmalloc-480", "kmalloc-512"}):
        assert any(together <= group for group in groups)
    assert not any({"slob-shared", "task_struct", "shmem_inode_cache"} & group for group in groups)


def costs(*arguments):
    found = diff(*arguments)[0]["costs"]
    return found, {row["title"]: row["after_bytes"] for row in found["rows"]}


def as_slabtop(dump):
    rows = [slabinfo.row(line.split()) for line in part(dump, "slabinfo").splitlines()[2:]]
    slabs = sum(row.slabs for row in rows)
    lines = [f" Slabs : {slabs} / {slabs} (100.0%)", f" Caches : 1 / {len(rows)} (1.0%)"]
    lines += [
        f"{r.objects} {r.active_objects} 0% {r.object_bytes / 1024:.2f}K {r.slabs} "
        f"{r.objects_per_slab} {4 * r.slabs * r.pages_per_slab}K {r.name}"
        for r in rows
    ]
    return part(dump, "meminfo") + "\n".join(lines) + "\n"


@pytest.fixture(params=["old", "current"])
def dump(request, file):
    return OURS if request.param == "old" else file(CURRENT)


def test_the_rows_add_up_to_slab(dump):
    result, _ = diff(SLUB, dump)
    assert result["costs"]["total"] == result["totals"]["Slab"]
    assert result["costs"]["estimated"] == {"before": False, "after": dump == OURS}
    for key, total in result["totals"]["Slab"].items():
        assert sum(row[key] for row in result["costs"]["rows"]) == total

    _, table, legend = slob("diff", SLUB, dump).stdout.split("\n\n")
    *rows, total = (row for row in rows_of(table)[1:] if re.match("[-+]\\d", row[-2]))
    assert total[0] == "total: Slab"
    assert [sum(int(row[n]) for row in rows) for n in (1, 2, 3)] == list(map(int, total[1:4]))
    assert ("after: slabinfo has the old format" in legend) == (dump == OURS)


def test_the_current_format_is_taken_as_it_is(file):
    _, rows = costs(*2 * [file(CURRENT)])
    assert {title: size / 4096 for title, size in rows.items()} == {
        "filp": 0,
        "task_struct": 34,
        "kmalloc-480": 62,
        "kmalloc-512": 9,
        "allocator's metadata": 3,
        "gaps in shared pages": 2,
        "rest of Slab": 2,
    }


def test_an_excerpt_with_objects_and_no_slab_is_not_taken_for_the_old_format(file):
    excerpt = file(re.search(r"filp .*\n", CURRENT)[0])
    found, rows = costs(excerpt, excerpt)
    assert (found["estimated"]["after"], rows) == (False, {"filp": 0})


def test_the_old_format_gets_its_shared_pages_handed_out():
    _, rows = costs(SLUB, OURS)
    assert rows["gaps in shared pages"] == 322 * 64 // 1024 * 1024
    # 19 of its 39 objects have a page each, and the others lie in shared pages.
    assert 1 <= (rows["task_struct"] - 19 * 4096) / (20 * 2944) < 1.1
    assert rows["radix_tree_node"] == 22 * 4096
    result, _ = diff(SLUB, OURS)
    assert result["caches"]["slob-shared"]["after_bytes"] == 192 * 4096
    for group in result["groups"]:
        assert group["after_bytes"] == sum(
            result["caches"][n]["after_bytes"] for n in group["names"]
        )


def test_slabtop_gives_the_costs_that_slabinfo_does(dump, file):
    (exact, rows), (rounded, theirs) = costs(dump, dump), costs(*2 * [file(as_slabtop(dump))])
    assert (rounded["total"], rounded["estimated"]) == (exact["total"], exact["estimated"])
    assert theirs == pytest.approx(rows, abs=4096)


@pytest.mark.parametrize("pattern", ["task_struct", "task_struct|slob-shared"])
def test_an_old_excerpt_gets_only_its_own_part_of_the_shared_pages(pattern, file):
    excerpt = file("".join(re.findall(rf"(?m)^(?:{pattern}) .*\n", OURS.read_text())))
    found, rows = costs(excerpt, excerpt)
    assert found["estimated"]["after"]
    assert rows["task_struct"] == (19 * 4096 + 20 * 2944) // 1024 * 1024
    assert "rest of Slab" not in rows


def test_one_kernel_against_itself_needs_no_groups(file):
    grown = re.sub(r"(?m)^(dentry .*slabdata).*", r"\1 40 40 0", OURS.read_text())
    assert diff(OURS, file(grown))[0]["groups"] == []
    caches = slob("diff", OURS, file(grown)).stdout.split("\n\n")[1]
    changed = [line.split()[:4] for line in caches.splitlines()[1:] if " +0 " not in line]
    assert changed == [["dentry", "124", "160", "+36"], ["rest", "of", "Slab", "76"]]
    assert "No cache changed" in slob("diff", OURS, OURS).stdout


def test_meminfo_alone_is_enough(file):
    result, _ = diff(file(part(SLUB, "meminfo")), OURS)
    assert result["totals"]["Slab"] == diff(SLUB, OURS)[0]["totals"]["Slab"]
    assert result["caches"] == {}
    assert "-4" in slob("diff", file("Slab: 12 kB\n"), file("Slab: 8 kB")).stdout


def test_the_page_size_scales_caches_and_a_wrong_one_is_pointed_out(file):
    result, warnings = diff(SLUB, OURS, "--page-size", "16384")
    assert result["caches"]["dentry"]["after_bytes"] == 31 * 16384
    assert result["totals"]["Slab"] == diff(SLUB, OURS)[0]["totals"]["Slab"]
    assert "pages of 4096 bytes" in warnings
    large = file("dentry 1 341 192 341 1 : tunables 0 0 0 : slabdata 1 1 0\n")
    assert "line 1: these slabs are made for pages of 65536" in diff(large, large)[1]
    assert "invalid choice" in refused("diff", SLUB, OURS, "--page-size", "4000")


def test_an_excerpt_is_refused_against_a_whole_table_and_flagged_against_another(file):
    excerpt = file("".join(part(OURS, "slabinfo").splitlines(keepends=True)[:20]))
    assert f"{excerpt}: line 20: the table is cut short" in refused("diff", SLUB, excerpt)
    result, warnings = diff(excerpt, excerpt)
    assert result["partial"]
    assert "line 20" in warnings


def test_a_table_without_its_middle_draws_a_warning(file):
    whole = part(SLUB, "slabinfo")
    lines = whole.splitlines(keepends=True)
    ends = file("".join(lines[:10] + lines[-10:]))
    for pair in ((SLUB, ends), (ends, SLUB)):
        assert f"{ends}: it lists 18 caches, and kmem_cache counts 84" in diff(*pair)[1]
    # With many CPUs, or a cache for each cgroup, a whole table counts far more than it lists.
    overcounted = file(re.sub(r"(?m)^kmem_cache +84 +84", "kmem_cache 840 840", whole))
    assert diff(OURS, overcounted)[1].count("kmem_cache counts") == 0


def test_two_caches_of_one_name_are_added_up_with_a_warning(file):
    row = "9p-fcall-cache 1 1 4096 1 1 : tunables 0 0 0 : slabdata {0} {0} 0\n"
    twins = file(OURS.read_text().replace("ip4-frags", row.format(2) + row.format(3) + "ip4-frags"))
    result, warnings = diff(OURS, twins)
    assert result["caches"]["9p-fcall-cache"]["after_bytes"] == 5 * 4096
    assert "added up" in warnings


def test_snapshots_of_one_log_can_be_chosen(file):
    log = file(SLUB.read_text() + OURS.read_text())
    assert "--snapshot: 1 at line 1, 2 at line" in refused("diff", log, log)
    assert diff(log, log, "--snapshot", "1,2") == diff(SLUB, OURS)
    assert "no snapshot '3'" in refused("diff", log, log, "--snapshot", "3")


def test_a_name_cannot_steer_the_terminal(file):
    odd = file(OURS.read_text().replace("dentry", "<b>$(id)\x1b[2J\x9b\u202e"))
    assert "<b>$(id) " in slob("diff", SLUB, odd).stdout


def test_what_cannot_be_compared_is_refused(file, tmp_path):
    meminfo, table = file(part(SLUB, "meminfo")), file(part(OURS, "slabinfo"))
    assert f"{meminfo} has only meminfo" in refused("diff", table, meminfo)
    assert "no line of /proc/meminfo" in refused("diff", file(""), OURS)
    assert "line 2: meminfo is cut" in refused(
        "diff", file("MemTotal: 9 kB\nMemFree: 1 kB\n"), OURS
    )
    assert "larger than" in refused("diff", "/dev/zero", OURS)
    assert "No such file" in refused("diff", tmp_path / "nothing", OURS)
