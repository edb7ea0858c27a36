import io
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.ingest.core.dates import joined
from apps.ingest.core.loadfiles.concordance import read_dat
from apps.ingest.core.loadfiles.imagelists import Listed, read_lfp, read_opt
from apps.ingest.core.loadfiles.kinship import Kinship, Ties
from apps.ingest.core.tables import Row, UnreadableTable

HEADER = ["id", "note", "text"]
letters = st.one_of(st.sampled_from('þ^|",; '), st.characters(exclude_categories=["Cs", "Cc"], exclude_characters="®"))
cells = st.text(letters | st.just("\n"), max_size=12)
rows = st.lists(st.tuples(cells, cells), max_size=5).map(lambda rows: [[f"D{n}", *row] for n, row in enumerate(rows)])
dialects = st.sampled_from([("\x14", "þ"), ("¶", "þ"), ("|", "^"), ("|", '"')])
encodings = st.sampled_from(["utf-8", "utf-8-sig", "utf-16"])
folders = st.text(st.sampled_from("abYé 1_-,\\"), max_size=8)


def line(row, separator="\x14", quote="þ", line_break="®"):
    return separator.join(quote + cell.replace(quote, quote * 2).replace("\n", line_break) + quote for cell in row)


def read(text, encoding="utf-8"):
    return list(read_dat(io.BytesIO(text.encode(encoding)), is_header=lambda cells: cells == HEADER).rows)


def values(read_rows):
    return [list(row.values.values()) for row in read_rows if not row.problem]


@given(rows, dialects, encodings, st.sampled_from(["\r\n", "\n", "\r"]))
def test_whatever_a_dat_writer_wrote_is_read_back(rows, dialect, encoding, ending):
    assert values(read(ending.join(line(row, *dialect) for row in [HEADER, *rows]), encoding)) == rows


@given(rows)
def test_line_breaks_that_were_left_in_a_value_are_read_back(rows):
    assert values(read("\r\n".join(line(row, line_break="\n") for row in [HEADER, *rows]))) == rows


@given(rows.filter(len), st.data())
def test_a_row_that_is_cut_short_is_reported_by_line_and_costs_no_other(rows, data):
    lines, cut = [line(row) for row in [HEADER, *rows]], data.draw(st.integers(1, len(rows)))
    lines[cut] = lines[cut][: data.draw(st.integers(2, lines[cut].rindex("\x14")))]
    found = read("\r\n".join(lines))
    assert [row.line for row in found if row.problem] == [cut + 1]
    assert values(found) == rows[: cut - 1] + rows[cut:]


def test_a_thorn_that_was_not_doubled_and_fields_without_quotes_are_read():
    found = read('id\x14þnoteþ\x14text\nA\x14þAlþingiþ\x14þmaþþ\nþBþ\x14\x145"\n\x1a')
    assert values(found) == [["A", "Alþingi", "maþ"], ["B", "", '5"']]


@given(st.binary(max_size=60) | st.text('þ\x14\n,YIM@;.a1"', max_size=60).map(str.encode))
def test_any_bytes_give_whole_rows_or_a_reason(data):
    with suppress(UnreadableTable):
        table = read_dat(io.BytesIO(f"{line(HEADER)}\n".encode() + data), is_header=lambda cells: cells == HEADER)
        assert all(row.problem or list(row.values) == HEADER for row in table.rows)
    for reader in (read_opt, read_lfp):
        with suppress(UnreadableTable):
            assert all(e.problem if isinstance(e, Row) else e.images or e.native for e in reader(io.BytesIO(data)))


def paged(documents):
    return [
        [(f"D{d}-{p}", f"I{folder}\\{d}-{p}.tif") for p, folder in enumerate(pages)]
        for d, pages in enumerate(documents)
    ]


documents = st.lists(st.lists(folders, min_size=1, max_size=3), min_size=1, max_size=4).map(paged)


def opt(documents, counted=True):
    return [
        f"{key},VOL1,{path},{'' if page else 'Y'},,,{len(pages) if counted and not page else ''}"
        for pages in documents
        for page, (key, path) in enumerate(pages)
    ]


def listed(entries):
    return [[(image.key, image.path) for image in entry.images] for entry in entries if isinstance(entry, Listed)]


@given(documents, st.booleans(), encodings)
def test_whatever_an_opt_writer_wrote_is_read_back(documents, counted, encoding):
    entries = list(read_opt(io.BytesIO("\r\n".join(opt(documents, counted)).encode(encoding))))
    assert listed(entries) == documents
    assert [entry.count for entry in entries] == [len(pages) * counted for pages in documents]


@given(documents, st.data())
def test_a_bad_opt_line_is_reported_and_gives_no_document_anothers_pages(documents, data):
    lines = opt(documents)
    bad = data.draw(st.integers(0, len(lines) - 1))
    lines[bad] = lines[bad].replace(".tif", "")
    entries = list(read_opt(io.BytesIO("\n".join(lines).encode())))
    assert min(entry.line for entry in entries if isinstance(entry, Row)) == bad + 1
    assert all(any(set(pages) <= set(whole) for whole in documents) for pages in listed(entries))
    assert sum(map(len, listed(entries))) + sum(isinstance(entry, Row) for entry in entries) == len(lines)


@given(documents)
def test_an_lfp_file_says_what_its_opt_twin_does(documents):
    lines = [
        f"IM,{key},{' ' if page else 'D'},0,@VOL1;{';'.join(path.rsplit(chr(92), 1))};2,0"
        for pages in documents
        for page, (key, path) in enumerate(pages)
    ]
    assert listed(read_lfp(io.BytesIO("\n".join(lines).encode()))) == documents


FAMILY = {
    "parent ids": lambda own, head, last: {"parent": head if own != head else ""},
    "attachment ids": lambda own, head, last: {"attachments": "B-9; B-10" if own == "B-8" else ""},
    "ranges": lambda own, head, last: {"family_begin": head, "family_end": last},
    "a range on the parent": lambda own, head, last: {"family_range": f"{head}-{last}" if own == head else ""},
    "ranges without the parent": lambda own, head, last: (
        {"family_begin": "B-9", "family_end": last} if head != last else {}
    ),
    "the head's id": lambda own, head, last: {"family": head},
    "numbered families": lambda own, head, last: {"family": head[2:]},
}


@pytest.mark.parametrize("style", FAMILY)
@given(st.permutations([("B-7",) * 3, *((f"B-{n}", "B-8", "B-10") for n in (8, 9, 10)), ("B-11",) * 3]))
def test_families_are_the_same_however_they_are_given_and_ordered(style, rows):
    kinship = Kinship([Ties(row[0], **FAMILY[style](*row)) for row in rows])
    order = [(rows[index][0], kinship.parent_of(index)) for index in kinship.order()]
    start = order.index(("B-8", ""))
    assert order[start + 1 : start + 3] == [("B-9", "B-8"), ("B-10", "B-8")]
    assert {("B-7", ""), ("B-11", "")} < set(order)


@given(st.lists(st.integers(0, 6), min_size=1, max_size=6))
def test_every_row_comes_once_and_after_its_parent_even_in_a_circle(parents):
    kinship = Kinship([Ties(f"D{index}", parent=f"D{parent}") for index, parent in enumerate(parents)])
    order = list(kinship.order())
    assert sorted(order) == list(range(len(parents)))
    assert all(order.index(parent) < order.index(child) for child, parent in kinship.parents.items())


@pytest.mark.parametrize(
    ("date", "time"),
    [("1/31/24", "9:30"), ("1/31/24 12:00:00 AM", "9:30"), ("1/31/24", "12/30/1899 9:30"), ("1/31/24 9:30", "8:00")],
)
def test_a_date_and_its_time_are_joined_without_their_padding(date, time):
    assert joined(date, time) == "1/31/24 9:30"
