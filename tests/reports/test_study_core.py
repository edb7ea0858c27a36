import io
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.ingest.core.tables import UnreadableTable
from apps.reports.core.gain_chart import Curve, Panel, gain_chart
from apps.reports.core.keywords import keywords_of
from apps.reports.core.measures import Spread, finds_in, reading_to, recall_after
from apps.reports.core.qrels import read_qrels

NAMES = st.text("abcXYZ019-_.é", min_size=1, max_size=8)


@given(st.lists(st.booleans(), min_size=1).filter(any), st.sampled_from([0.55, 0.75, 0.8, 0.95]))
def test_the_reading_to_a_recall_is_the_least_that_has_it(answers, recall):
    relevant = sum(answers)
    repeats = [finds_in(np.arange(len(answers)), np.array(answers))]
    read = int(reading_to(recall, repeats, relevant).mean)
    assert sum(answers[:read]) / relevant >= recall > sum(answers[: read - 1]) / relevant
    assert recall_after(read, repeats, relevant).mean == sum(answers[:read]) / relevant


def test_a_recall_that_one_repeat_never_reaches_has_no_mean():
    repeats = [np.array([1, 2, 3, 4]), np.array([2, 4, 9])]
    assert reading_to(0.75, repeats, 4) == Spread(6, 3, 9)
    assert reading_to(0.8, repeats, 4) is None


def test_keywords_are_the_subject_of_the_request():
    request = "All documents relating to Gas prices, or not to gas (Q3 2001), and Dunn's 价格."
    assert keywords_of(request) == 'gas~ OR prices~ OR "q3" OR "2001" OR dunn~ OR "价格"'


@given(
    st.dictionaries(NAMES, st.integers(-2, 3), min_size=1, max_size=5),
    st.sampled_from(["{} {} {} {}", "{}\t{}\t{}\t{}", "{},{},{},{},,", '"{}";"{}";"{}";"{}"', '"{} {}  {} {}"']),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from(["\n", "\r\n", "\r", "\n,,,\n"]),
    st.sampled_from([[], ["Judgments of March 3"]]),
)
def test_qrels_read_the_same_however_they_were_saved(grades, form, encoding, end, titles):
    lines = [*titles, *(form.format("gas", 0, name, grade) for name, grade in grades.items())]
    qrels = read_qrels(io.BytesIO(end.join(lines).encode(encoding)))
    assert qrels.topics == {"gas": {name: grade > 0 for name, grade in grades.items()}}
    assert qrels.titles == titles


def test_headings_name_the_columns_and_a_topic_has_no_letter_case():
    content = b"Export\nScore\tNote\tcorpus-id\tQuery ID\n1\t\ta b\tGas\n0\tdull\tc\tGAS\n"
    assert read_qrels(io.BytesIO(content)).topics == {"gas": {"a b": True, "c": False}}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"PK\3\4", "workbook"),
        (b"gas Q0 a 1 9.5 run", "no line of the form"),
        (b"gas 0 a maybe\ngas 0 b 1", "Line 1 has the relevance"),
        (b"gas 0 a 1\ngas 0 b", "Line 2 is not"),
        (b"gas 0 a 1\ngas 0 a 0", "Line 2 contradicts"),
    ],
)
def test_bad_qrels_are_refused_with_the_cause(content, message):
    with pytest.raises(UnreadableTable, match=message):
        read_qrels(io.BytesIO(content))


def test_curves_differ_without_colour_and_labels_stay_text():
    points = [(0, Spread(0, 0, 0)), (10, Spread(0.5, 0.4, 0.6))]
    curves = [Curve(f"<b>&{style}", style, points) for style in range(16)]
    svg = ElementTree.fromstring(gain_chart([Panel("", curves, 10, 5)], axis="Read", description='"<'))
    keys = [group for group in svg if "curve" in group.get("class", "")]
    assert [title.text for title, *_ in keys] == [curve.label for curve in curves]
    looks = {(line.get("stroke-dasharray"), marker.get("d").partition("m")[2]) for _, line, _, marker in keys}
    assert len(looks) == 16
