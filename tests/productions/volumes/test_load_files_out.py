import io
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from apps.ingest.core.loadfiles.concordance import read_dat
from apps.productions.core.bates import bates, could_be_confused
from apps.productions.core.loadfiles import BYTE_ORDER_MARK, dat_line
from apps.productions.core.rows import Facts, cells_of
from apps.productions.core.specification import BadSpecification, Specification
from apps.productions.core.spool import Record, Spool

HEADER = ["BEGBATES", "SUBJECT", "Issues"]
plain = st.sampled_from('þ¶|^",; \t') | st.characters(
    exclude_categories=["Cs", "Cc", "Zl", "Zp"], exclude_characters="®"
)


def read_back(rows):
    data = (BYTE_ORDER_MARK + "".join(map(dat_line, [HEADER, *rows]))).encode()
    read = list(read_dat(io.BytesIO(data), is_header=lambda cells: cells == HEADER).rows)
    assert [row.problem for row in read if row.problem] == []
    return [list(row.values.values()) for row in read]


@settings(max_examples=50)
@given(st.lists(st.tuples(st.text(plain | st.just("®")), st.text(plain | st.just("\n"))), max_size=3))
def test_values_that_hold_delimiters_are_read_back(values):
    rows = [[f"A{place}", *row] for place, row in enumerate(values)]
    assert read_back(rows) == rows


@settings(max_examples=50)
@given(st.text(st.sampled_from("þ\x14\r\n\0\x1a\x85\u2028®a\ufeff")))
def test_no_value_can_add_a_row_or_a_cell(value):
    assert [row[0] for row in read_back([["A1", value, value], ["A2", "", ""]])] == ["A1", "A2"]
    assert len(dat_line([value]).splitlines()) == 1


def test_series_that_are_allowed_together_share_no_number():
    series = ["a", "a0", "a1", "a2", "a12", "a01", "a-", "a-1"]
    numbers = {each: {bates(each, width, n) for width in (1, 2, 3) for n in range(1, 300)} for each in series}
    allowed = [(one, other) for one in series for other in series if one < other and not could_be_confused(one, other)]
    assert {("a1", "a2"), ("a", "a-")} <= set(allowed)
    assert not any(numbers[one] & numbers[other] for one, other in allowed)


def test_the_hour_that_comes_twice_is_told_by_its_offset():
    agreed = Specification(time_zone="America/Chicago", date_format="DD/MM/YYYY")
    cells = [cells_of(Facts("email", False, date=datetime(2024, 11, 3, h, 30, tzinfo=UTC)), agreed) for h in (6, 7)]
    assert [(each["DATESENT"], each["TIMESENT"], each["TIMEZONE"]) for each in cells] == [
        ("03/11/2024", "01:30:00", "America/Chicago"),
        ("03/11/2024", "01:30:00", "UTC-06:00"),
    ]


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"columns": ["BEGBATES", "SUBJCT"]}, "Did you mean SUBJECT"),
        ({"columns": ["SUBJECT"]}, "must include BEGBATES"),
        ({"columns": ["BEGBATES", "FROM=To", "TO"]}, "Two columns are headed TO"),
        ({"colour": "no"}, "true or false"),
        ({"scores": True}, "no choice 'scores'"),
        ({"time_zone": "../etc"}, "not a time zone"),
    ],
)
def test_a_bad_specification_is_refused_with_its_cause(choices, message):
    with pytest.raises(BadSpecification, match=message):
        Specification.from_json(choices)


def test_a_spool_torn_anywhere_keeps_its_whole_records(tmp_path):
    records, path = [Record({"n": n}, b"pdf" * n) for n in range(3)], tmp_path / "spool"
    with Spool(path) as spool:
        ends = [spool.append(record) or path.stat().st_size for record in records]
    whole = path.read_bytes()
    for cut in range(len(whole)):
        path.write_bytes(whole[:cut] + b"\xff" * (cut % 3) * 30)
        with Spool(path) as spool:
            kept = spool.keep_while(lambda record: True)
            assert kept == sum(end <= cut for end in ends)
            for record in records[kept:]:
                spool.append(record)
        assert path.read_bytes() == whole
