import csv
import io
import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.ingest.core.tables import SEPARATORS, UnreadableTable, read_csv, read_jsonl

cells = st.text(st.characters(exclude_categories=["Cs"]), max_size=20)


def table(data):
    return read_csv(io.BytesIO(data), is_header=lambda header: "id" in header)


@given(st.lists(cells, max_size=5), st.sampled_from(SEPARATORS), st.sampled_from(["utf-8-sig", "utf-16"]))
def test_whatever_a_csv_writer_wrote_is_read_back(texts, separator, encoding):
    rows = [[f"D{number}", text] for number, text in enumerate(texts)]
    out = io.StringIO()
    csv.writer(out, delimiter=separator, quoting=csv.QUOTE_ALL).writerows([["id", "text"], *rows])
    read = table(out.getvalue().encode(encoding)).rows
    assert [(list(row.values.values()), row.problem) for row in read] == [(row, "") for row in rows]


@given(st.lists(st.dictionaries(cells, cells, max_size=3), max_size=5), st.booleans())
def test_whatever_a_json_writer_wrote_is_read_back(records, escaped):
    data = "\n".join(json.dumps(record, ensure_ascii=escaped) for record in records).encode()
    assert [row.values for row in read_jsonl(io.BytesIO(data))] == records


@given(st.binary(max_size=60))
def test_any_bytes_give_whole_rows_or_a_reason(data):
    with suppress(UnreadableTable):
        assert all(row.problem or list(row.values) == ["id", "text"] for row in table(b"id,text\n" + data).rows)
    with suppress(UnreadableTable):
        assert all(row.line > 0 for row in read_jsonl(io.BytesIO(data)))


def test_titles_empty_rows_and_repeated_headers_are_passed_over():
    read = table('Export, March\r\n\r\nid;text;\r\n1;"Café\r\nlease";\r\n;;\r\nid;text\r\n2;€5\r\n'.encode("cp1252"))
    assert read.columns == ["id", "text"]
    assert [(row.line, row.values["text"]) for row in read.rows] == [(4, "Café\r\nlease"), (8, "€5")]


def test_bad_rows_are_reported_by_line_and_the_rest_are_read():
    rows = list(table(b'id,text\n1\n2,a,b\n3,"a"b\n4,fine\n5,"open\n6,lost\n').rows)
    assert [(row.line, bool(row.problem)) for row in rows] == [(2, True), (3, True), (4, True), (5, False), (6, True)]
    assert "up to 7" in rows[-1].problem


def test_columns_with_one_name_or_none_are_told_apart():
    assert table(b"id,note,,note\n").columns == ["id", "note", "column 3", "note (4)"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_field_larger_than_the_sample_is_read_whole(encoding):
    text = "é line\n" * 700_000
    assert [row.values["text"] for row in table(f'id,text\n1,"{text}"\n'.encode(encoding)).rows] == [text]


def test_another_encoding_beyond_the_sample_is_reported_not_misread():
    rows = list(table(b"id,text\n1," + b"a" * 5_000_000 + b"\n2,caf\xe9\n").rows)
    assert [bool(row.problem) for row in rows] == [False, True]


@pytest.mark.parametrize(("data", "message"), [(b"", "empty"), (b"a,b\n1,2\n", "names the columns")])
def test_a_table_without_its_header_is_refused(data, message):
    with pytest.raises(UnreadableTable, match=message):
        table(data)


def test_json_values_become_text():
    [row] = read_jsonl(io.BytesIO(b'{"id": 7, "to": ["a", "b"], "cc": null, "bcc": NaN, "x": {"y": true}}'))
    assert row.values == {"id": "7", "to": "a; b", "cc": "", "bcc": "", "x": '{"y": true}'}


def test_a_long_number_keeps_every_digit():
    [row] = read_jsonl(io.BytesIO(b'{"id": 123456789012345678901234567890}'))
    assert row.values == {"id": "123456789012345678901234567890"}
