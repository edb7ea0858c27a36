import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from apps.productions.core.redaction.echoes import Secrets, words_of
from apps.productions.core.redaction.marks import (
    Item,
    Kind,
    Layout,
    Mark,
    cell_name,
    cover_of,
    typed_cells,
    typed_pages,
)
from apps.productions.core.redaction.proposing import repeated

CELL = st.tuples(st.integers(0, 1_048_575), st.integers(0, 16_383))


@settings(max_examples=30)
@given(CELL, CELL)
def test_a_range_of_cells_is_read_as_it_is_named(one, other):
    corners = (*map(min, one, other), *map(max, one, other))
    assert list(typed_cells(f" {cell_name(*one).lower()} : {cell_name(*other)},")) == [corners]


@settings(max_examples=60)
@given(st.text("AB019:-–, $²", max_size=8))
def test_whatever_is_typed_is_read_or_refused(typed):
    for read in (lambda: list(typed_cells(typed)), lambda: typed_pages(typed, 20)):
        try:
            assert read()
        except ValueError as error:
            assert "Write such as" in str(error) or "the last is 20" in str(error)


@settings(max_examples=40)
@given(st.text(max_size=12), st.text(max_size=12), st.sampled_from(["Zébra", "ZEBRA", "zeb\xadra", "ｚｅｂｒａ"]))
def test_a_redacted_word_is_masked_however_it_is_spelt_and_whatever_surrounds_it(before, after, spelling):
    assert "zebra" not in " ".join(words_of(Secrets(["the zebra deal"]).masked(f"{before}{spelling} {after}")))


@pytest.mark.parametrize(
    ("passage", "value", "masked"),
    [
        ("078-05-1120", "W2_078051120.pdf", "W2_[Redacted].pdf"),
        ("078051120", "SSN 078 05 1120", "SSN [Redacted]"),
        ("山 田 太 郎", "山田さんの件", "[Redacted]さんの件"),
        ("Will", "For Will", "For [Redacted]"),
        ("we think that the merger is doomed", "Re: the doomed merger", "Re: the [Redacted]"),
    ],
)
def test_masks(passage, value, masked):
    assert Secrets([passage]).masked(value) == masked


def test_a_word_that_a_box_covers_in_part_is_left_over():
    layout = Layout(False, [(600, 800)], [Item(1, "settlement", (0.1, 0.1, 0.3, 0.12))])
    for right, notes in ((0.24, ["Only partly covered"]), (0.3, [])):
        cover = cover_of(layout, [Mark(Kind.BOX, 1, (0.1, 0.102, right, 0.118))])
        assert [each.note for each in repeated(layout, cover, Secrets(["settlement"]), lambda key: False)] == notes
