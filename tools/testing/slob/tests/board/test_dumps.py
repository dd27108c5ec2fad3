# SPDX-License-Identifier: GPL-2.0
"""Properties of the reader of pasted dumps, over seeded random boards."""

import base64
import quopri
import random
import re
import sys

import pytest

import pasting
from harness.base import decoding
from harness.base.errors import SlobError
from harness.base.paths import TOOLS
from harness.board import pasted
from pasting import HARMLESS, Board, read

SEEDS = range(60)
NEW = ("TCP", 64, 1, 1)


def sizes(side):
    return {name: cache.bytes for name, cache in side.caches.items()}


def outcome(board, data, seed):
    """Right, or else a message that names a line."""
    try:
        side = read(data)
    except SlobError as error:
        assert re.match(r"line \d+: |it has no line", str(error)), seed
        return "refused"
    remarks = [*side.notes, *filter(None, [side.shortfall])]
    assert all(re.match(r"line \d+: ", remark) for remark in remarks), seed
    wrong = {key for key, size in side.totals.items() if size != board.totals[key]}
    assert not wrong or (wrong == {"caches"} and side.shortfall), seed
    return "right" if side.totals == board.totals and sizes(side) == board.cache_bytes else "partly"


@pytest.mark.parametrize("change", [*HARMLESS, pasting.drawn_by_curses])
def test_one_change_gives_the_clean_result(change):
    for seed in SEEDS:
        rng = random.Random(seed)
        board = Board.at_random(rng)
        side = read(pasting.saved(rng, change(rng, board.dump(rng))))
        assert (side.totals, sizes(side), side.shortfall) == (
            board.totals,
            board.cache_bytes,
            None,
        ), seed


def test_changes_together_never_give_a_wrong_total():
    outcomes = []
    for seed in range(5 * len(SEEDS)):
        rng = random.Random(seed)
        board = Board.at_random(rng)
        lines = board.dump(rng)
        for change in [pasting.with_a_message_inside_a_line, *HARMLESS]:
            lines = change(rng, lines) if rng.random() < 0.3 else lines
        outcomes.append(outcome(board, pasting.saved(rng, lines), seed))
    assert outcomes.count("right") > 0.7 * len(outcomes)


@pytest.mark.parametrize("wrap", [pasting.wrapped_by_a_terminal, pasting.wrapped_by_a_mailer])
def test_wrapped_rows_may_have_a_prefix_on_each_piece(wrap):
    for seed in SEEDS:
        rng = random.Random(seed)
        board = Board.at_random(rng)
        lines = pasting.with_prefixes(rng, wrap(rng, board.meminfo() + board.slabinfo()))
        assert sizes(read(lines)) == board.cache_bytes, seed


def test_a_kernel_message_may_cut_into_a_row_anywhere():
    board = Board.at_random(random.Random(1))
    *header, first, last = board.slabinfo()
    for at in range(len(first)):
        lines = [*header, first[:at] + "[   12.345678] mmc0: 4 8 15", first[at:], last]
        assert sizes(read(lines)) == board.cache_bytes, at


@pytest.mark.parametrize("wrap", [lambda rng, lines: lines, pasting.wrapped_by_a_terminal])
@pytest.mark.parametrize("table", [Board.slabinfo, Board.slabtop])
def test_a_dump_that_is_cut_anywhere_never_gives_a_wrong_total(table, wrap):
    rng = random.Random(2)
    board = Board.at_random(rng)
    data = "\n".join(wrap(rng, board.meminfo() + board.buddyinfo() + table(board))).encode()
    outcomes = {
        outcome(board, data[:end], end) for end in range(data.index(b"kB") + 2, len(data) + 1)
    }
    assert outcomes == {"refused", "partly", "right"}


def test_a_row_that_is_wrapped_and_then_cut_is_not_taken_for_whole():
    start = "kmem_cache 1 1 64 64 1 : tunables 0 0 0 : slabdata 1"
    assert sizes(read([start, "23 123 0"])) == {"kmem_cache": 123 * 4096}
    with pytest.raises(SlobError, match=r"^line 1: "):
        read([start, "23 123"])


def test_a_row_that_lost_its_end_is_named():
    for seed in SEEDS:
        rng = random.Random(seed)
        lines = Board.at_random(rng).slabinfo()
        at = rng.randrange(2, len(lines) - 1)
        lines[at] = lines[at][: rng.randrange(lines[at].index("tunables") + 8, len(lines[at]))]
        if seed % 2:  # and its newline
            lines[at : at + 2] = [lines[at] + lines[at + 1]]
        with pytest.raises(SlobError, match=rf"^line {at + 1}: |and line {at + 1} "):
            read(lines)


@pytest.mark.parametrize("table", [Board.slabinfo, Board.slabtop])
@pytest.mark.parametrize("prefix", ["", "ttyS0| ", "[   12.000123] "])
@pytest.mark.parametrize("first", [True, False])
def test_a_row_that_is_cut_anywhere_within_a_table_is_noticed(table, prefix, first):
    board = Board.at_random(random.Random(1))
    lines = table(board)
    at = len(lines) - (len(board.caches) if first else 3)
    whole = lines[at].rstrip() if table is Board.slabinfo else lines[at].rpartition("K")[0]
    place = f"line {at + 1}: " if table is Board.slabinfo else "line "
    for end in range(len(whole) - len(whole.lstrip()) + 1, len(whole)):
        cut = [*lines[:at], whole[:end], *lines[at + 1 :]]
        try:
            side = read([prefix + line for line in cut])
            said = [*side.notes, side.shortfall or ""]
        except SlobError as error:
            said = [str(error)]
        assert any(text.startswith(place) for text in said), end


def test_a_prompt_is_no_part_of_a_name():
    board = Board.at_random(random.Random(1))
    board.caches.append(("z" * 40, 64, 1, 1))
    assert sizes(read([*board.slabtop(), "board#"])) == board.cache_bytes
    version, titles, *rows = board.slabinfo()
    lines = [version, titles, "board#[   12.345678] eth0: up", *rows]
    assert sizes(read(lines)) == board.cache_bytes


LABELS = ["{} aktiv / gesamt (% benutzt)", "\ud65c\uc131 / \ucd1d (%)", "\u0437" * 52]


@pytest.mark.parametrize("size_of", [lambda kb: f"{kb}K", pasting.for_humans], ids=["K", "human"])
@pytest.mark.parametrize("point", ".,")
@pytest.mark.parametrize("label", [pasting.ENGLISH, *LABELS], ids=["en", "de", "ko", "long"])
def test_slabtop_is_exact_and_checked_in_any_language(label, point, size_of):
    for seed in SEEDS[:20]:
        board = Board.at_random(random.Random(seed))
        lines = board.slabtop(label, point, size_of)
        lines[4:7] = [" ? : 0,01K / 0,29K / 10,58K", "  ? ? ?"]
        side = read(lines)
        assert (sizes(side), side.notes, side.shortfall) == (board.cache_bytes, [], None), seed
        count = len(board.caches)
        assert f"it has {count - 1} of {count} caches" in read(lines[:-1]).shortfall


def test_slabtops_summary_may_be_from_a_moment_later():
    board = Board.at_random(random.Random(1))
    lines = board.slabtop()
    lines[1] = lines[1].replace(" (100", "1 (100")
    assert read(lines).shortfall is None


@pytest.mark.parametrize("table", [Board.slabinfo, Board.slabtop])
def test_a_table_without_its_start_or_its_end_is_not_whole(table):
    board = Board.at_random(random.Random(1))
    lines = table(board)
    for count in range(1, len(board.caches)):
        assert read(lines[:-count]).shortfall, count
        assert read(lines[-count:]).shortfall, count
        joined = [*lines[: -count - 1], f"# {table.__name__} | tail", *lines[-count:]]
        assert read(joined, "last").shortfall, count


ORDERS = {
    "name": lambda words: words[0],
    "name in a locale": lambda words: words[0].lower().replace("_", "").replace("-", ""),
    **{f"column {n}": lambda words, n=n: int(words[n]) for n in (1, 2, 3, 4, 14)},
    "bytes of objects": lambda words: int(words[2]) * int(words[3]),
    "pages": lambda words: int(words[5]) * int(words[14]),
}


@pytest.mark.parametrize("reverse", [False, True])
@pytest.mark.parametrize("order", ORDERS)
def test_a_sorted_table_is_not_whole_wherever_it_is_cut(order, reverse):
    for seed in SEEDS[:20]:
        rows = Board.at_random(random.Random(seed)).slabinfo()[2:]
        rows.sort(key=lambda row: ORDERS[order](row.split()), reverse=reverse)
        for end in range(1, len(rows) + 1):
            side = read([*pasting.HEADER, *rows[:end]])
            assert (len(side.caches), bool(side.shortfall)) == (end, True), seed


def test_a_table_in_any_other_order_is_not_whole():
    *first, basic_class, last = Board.at_random(random.Random(1)).slabinfo()
    late_class = basic_class.replace("kmalloc-64", "kmalloc-1k")
    assert "sorted" in read([*first[:3], late_class, *first[3:], basic_class, last]).shortfall


def test_a_table_from_grep_is_not_whole_for_having_its_header_and_its_last_row():
    lines = Board.at_random(random.Random(1)).slabinfo()
    assert "filtered" in read([line for line in lines if "kmalloc" not in line]).shortfall


def test_a_table_of_the_kmalloc_caches_alone_is_not_whole():
    lines = (TOOLS / "tests/data/dump-slub.txt").read_text().splitlines()
    kept = [line for line in lines if re.match("# name|kmalloc|kmem_cache", line)]
    assert "filtered" in read(kept).shortfall


@pytest.mark.parametrize(
    ("command", "whole"),
    [
        ("grep -v dentry /proc/slabinfo", False),
        ("cat /proc/slabinfo | awk '$2 != 0'", False),
        ("cat /proc/slabinfo | tee /tmp/grep -a", True),
        ("grep Slab /proc/meminfo; cat /proc/slabinfo", True),
    ],
)
def test_the_command_above_a_table_shows_whether_it_was_filtered(command, whole):
    lines = Board.at_random(random.Random(1)).slabinfo()
    assert (read([f"root@board:~# {command}", *lines]).shortfall is None) == whole


@pytest.mark.parametrize("reverse", [False, True])
def test_a_table_that_was_sorted_with_its_header_is_one_table(reverse):
    for seed in SEEDS[:20]:
        board = Board.at_random(random.Random(seed))
        side = read(sorted(board.slabinfo(), reverse=reverse))
        assert sizes(side) == board.cache_bytes and side.shortfall, seed


@pytest.mark.parametrize("mark", ["...", "[...]", "<snip>", "\u2026", "(... 20 more ...)"])
def test_rows_that_were_left_out_make_a_table_incomplete(mark):
    lines = Board.at_random(random.Random(1)).slabinfo()
    assert read([*lines[:3], mark, *lines[4:]]).shortfall.startswith("line 4: ")
    assert read([mark, *lines, mark]).shortfall is None


OTHER_OUTPUT = [
    "Mem:          58020       20000       20000         100       18020       30000",
    "mmc0: 4 8 15",
    "[1] 4242",
    "[1]+  Done                    ./load",
    "web-1   250m   12%   70Mi   59%",
    "/dev/root 1024 512 50% 1.5G /",
    "Progress: 3 / 10 (30.0%)",
    "MemTotal: 8254255104",
    "loaded tunables 3",
    "eth0: up 1 2 3",
    "[  123]     0   123      456      78    12288        0             0 dnsmasq",
]
AFTER_SLABTOP = [
    "tmpfs 29012 100 28912 0% /tmp",
    " 0  0      0  20000    100  18020",
    "Bob",
    "42 7",
]


@pytest.mark.parametrize("prefix", ["", "Mar  1 12:00:07 board user.notice 1 2: "])
def test_other_output_with_numbers_is_no_damaged_row(prefix):
    board = Board.at_random(random.Random(1))
    for table, tail in ((board.slabinfo(), []), (board.slabtop(), AFTER_SLABTOP)):
        lines = [*table[:-1], *OTHER_OUTPUT, table[-1], *OTHER_OUTPUT, *tail]
        side = read("\n".join(prefix + line for line in lines).encode())
        assert (sizes(side), side.notes, side.shortfall) == (board.cache_bytes, [], None)


@pytest.mark.parametrize("output", [*OTHER_OUTPUT, *AFTER_SLABTOP, "passes 10 20", "4242"])
def test_other_output_around_an_excerpt_is_no_damaged_row(output):
    board = Board.at_random(random.Random(1))
    for table in (board.slabinfo(), board.slabtop()):
        (row,) = (line for line in table if "filp" in line)
        side = read([output, "Slab: 8 kB", output, row, output])
        assert (side.totals, side.notes) == ({"Slab": 8192, "caches": 3 * 4096}, [])


@pytest.mark.parametrize("between", [[], ["# ./load"], ["..."], ["[   12.000123] eth0: up"]])
@pytest.mark.parametrize("table", [Board.slabinfo, Board.slabtop])
@pytest.mark.parametrize("wanted", ["dentry", "dentry|filp", ""])
def test_a_cache_that_was_read_again_starts_a_snapshot(wanted, table, between):
    def reading(slabs, pattern):
        caches = [("dentry", 192, 1, slabs), *pasting.OLD_CACHES, ("kmem_cache", 64, 1, 1)]
        return [line for line in table(Board(0, caches, [])) if re.search(pattern, line)]

    log = [*reading(5, wanted), *between, *reading(0, "dentry"), *between, *reading(7, "dentry")]
    with pytest.raises(SlobError, match="another snapshot starts here"):
        read(log)
    assert [sizes(read(log, which))["dentry"] for which in "123"] == [5 * 4096, 0, 7 * 4096]
    assert [bool(read(log, which).shortfall) for which in "12"] == [bool(wanted), True]


def test_different_caches_from_two_commands_are_two_snapshots():
    *whole, late = Board(0, [*pasting.OLD_CACHES, ("kmem_cache", 64, 1, 1), NEW], []).slabinfo()
    for first in (whole[2:3], whole):
        log = [*first, "# ./load; ./look", late]
        assert read(log, "1").caches == read(first).caches
        assert sizes(read(log, "2")) == {"TCP": 4096}


def test_a_table_that_starts_over_is_not_added_to_its_start():
    old, new = (Board(0, [("TCP", 64, 1, n), *pasting.OLD_CACHES], []) for n in (1, 2))
    new.caches.append(("kmem_cache", 64, 1, 1))
    with pytest.raises(SlobError, match=r"^line 5: TCP is also in line 3; keep one table"):
        read([*old.slabinfo()[:3], "^C", *new.slabinfo()[2:]])


@pytest.mark.parametrize("table", [Board.slabinfo, Board.slabtop])
@pytest.mark.parametrize("quote", ["", "> "])
def test_a_mails_encoding_is_named(table, quote):
    text = "".join(f"{quote}{line}\n" for line in table(Board.at_random(random.Random(1))))
    with pytest.raises(SlobError, match=r"^line \d+: this is a mail in the quoted-printable "):
        read(quopri.encodestring(text.encode()))
    with pytest.raises(SlobError, match="a mail in the base64 encoding"):
        read(b"Content-Transfer-Encoding: base64\n\n" + base64.encodebytes(text.encode()))


def without_header(lines):
    return [line for line in lines if line not in pasting.HEADER]


@pytest.mark.parametrize("change", [list, without_header])
def test_several_snapshots_are_never_added_up(change):
    for seed in SEEDS:
        rng = random.Random(seed)
        boards = [Board.at_random(rng) for _ in range(3)]
        parts = [change(board.meminfo() + board.slabinfo()) for board in boards]
        log = [line for part in parts for line in part]
        with pytest.raises(SlobError, match=rf"^line {len(parts[0]) + 1}: another snapshot"):
            read(log)
        for which, board in zip(("1", "2", "last"), boards, strict=True):
            assert sizes(read(log, which)) == board.cache_bytes, seed
        assert sizes(read(parts[0] * 2)) == boards[0].cache_bytes


def test_rows_that_were_pasted_twice_are_refused():
    for seed in SEEDS:
        rng = random.Random(seed)
        board = Board.at_random(rng)
        lines = board.slabinfo()
        start = rng.randrange(2, len(lines) - 1)
        end = rng.randrange(start + 1, len(lines))
        assert outcome(
            board, [*board.meminfo(), *board.buddyinfo(), *lines[:end], *lines[start:]], seed
        ) in ("refused", "right")


def test_noise_is_refused_or_read_and_never_crashes():
    clean = "\n".join(Board.at_random(random.Random(3)).dump(random.Random(3))).encode()
    words = [
        *clean.split(),
        b"\n",
        b"\n",
        b"@@",
        b"check",
        b"page",
        b"\xff",
        "²٣".encode(),
        b"9" * 5000,
    ]
    refused = 0
    for seed in range(5 * len(SEEDS)):
        rng, data = random.Random(seed), bytearray(clean)
        for _ in range(rng.randint(1, 4)):
            at = rng.randrange(len(data))
            data[at : at + rng.randrange(20)] = b" ".join(rng.choices(words, k=rng.randrange(4)))
        try:
            read(bytes(data))
        except SlobError:
            refused += 1
    assert 0 < refused < 5 * len(SEEDS)


def calls_to_read(data):
    count = 0

    def counting(frame, event, argument):
        nonlocal count
        count += 1

    sys.setprofile(counting)
    try:
        read(data, "last")
    finally:
        sys.setprofile(None)
    return count


@pytest.mark.parametrize("unit", ["row", "snapshot", "pieces"])
def test_the_work_grows_with_the_size_and_no_faster(unit):
    board = Board.at_random(random.Random(4))
    make = {
        "row": lambda n: [board.slabinfo()[2].replace(" ", f"{n} ", 1)],
        "snapshot": lambda n: board.meminfo(),
        "pieces": lambda n: ["name", "1", "1", "1", "1", "1", "1"],
    }[unit]
    small, large = (
        calls_to_read([line for n in range(count) for line in make(n)] + board.meminfo())
        for count in (50, 400)
    )
    assert 4 * small < large <= 8.5 * small


@pytest.mark.parametrize(
    "unit", [" ", "1", "1 ", "[", "> ", "\x1b[", "\x1b]", "1% ", "@@ ", "Node 0, zone a 1 ", "1 :"]
)
def test_one_long_line_does_not_make_a_pattern_backtrack(unit):
    # Quadratic work would take hours at this length, so no clock is needed.
    lines = ["Slab: 8 kB", *Board.at_random(random.Random(5)).slabinfo()[:3]]
    try:
        assert read([*lines, unit * (300_000 // len(unit)) + "x"]).totals["Slab"] == 8192
    except SlobError as error:
        assert str(error).startswith("line 5: ")


def test_the_limits_are_named():
    with pytest.raises(SlobError, match="larger than 16 MB"):
        read(b"x" * (decoding.MAX_BYTES + 1))
    with pytest.raises(SlobError, match="more than 500000 lines"):
        read(b"\n" * pasted.MAX_LINES + b"Slab: 8 kB\n")
