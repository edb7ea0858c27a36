import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from apps.productions.core.redaction.echoes import Secrets, words_of
from apps.productions.core.redaction.marks import (
    CellMarks,
    Item,
    Kind,
    Layout,
    Mark,
    cell_name,
    cover_of,
    typed_cells,
    typed_pages,
)
from apps.productions.core.redaction.proposing import repeated, searched
from apps.productions.core.redaction.wording import Wording
from apps.productions.core.redaction.workbooks import Sheet, layout_of_sheets
from apps.search.core.nodes import Word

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


NEAR = st.tuples(st.integers(0, 4), st.integers(0, 4))
CELL_MARK = st.one_of(
    st.builds(Mark, st.just(Kind.NAME), st.integers(1, 2), st.just(()), st.sampled_from("ab")),
    st.builds(
        lambda part, one, other, reason: Mark(Kind.CELLS, part, (*map(min, one, other), *map(max, one, other)), reason),
        *(st.integers(1, 2), NEAR, NEAR, st.sampled_from("ab")),
    ),
)


@settings(max_examples=40)
@given(st.sets(NEAR), st.lists(CELL_MARK, max_size=4))
def test_the_cells_that_count_as_covered_are_those_that_the_copy_leaves_out(cells, marks):
    layout = layout_of_sheets([Sheet(name, False, [(*cell, "x") for cell in sorted(cells)]) for name in "AB"])
    reasons = {at: CellMarks(marks).reason(item.part, item.area) for at, item in enumerate(layout.items)}
    covered = {at: reason for at, reason in reasons.items() if reason}
    assert cover_of(layout, marks) == (covered, covered.keys())


def test_saved_words_find_the_cells_that_have_them(tmp_path):
    layout = layout_of_sheets(
        [Sheet("Pay", False, [(0, *cell) for cell in enumerate(["7 8", "$", "Zoë Ng", 78, "ng"])])]
    )
    layout.wording.save(tmp_path)
    layout.wording = Wording.load(tmp_path)
    [found] = searched(layout, [Word("ng")], hidden={5})
    assert (found.text, found.occurrences) == ("Zoë Ng", [range(3, 4)])
    left = repeated(layout, cover_of(layout, []), Secrets(["8 zoe"]), lambda key: False)
    assert [each.occurrences for each in left] == [[range(1, 4)]]
