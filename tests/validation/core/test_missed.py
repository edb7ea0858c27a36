import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.validation.core.missed import draws_to_see_all, what_was_missed


@pytest.mark.parametrize("found", [50, 50_000, 200_000])
@pytest.mark.parametrize(
    ("recall", "among", "both"), [(0.8, 52.71, 2.636), (0.7, 72.30, 3.615), (0.6, 86.43, 4.321), (0.5, 95.00, 4.750)]
)
def test_the_published_chances(found, recall, among, both):
    result = what_was_missed(found=found, recall=recall, confidence=0.95)
    assert (round(100 * result.among_missed, 2), round(100 * result.unseen_and_among_missed, 3)) == (among, both)


@pytest.mark.parametrize(("found", "percent"), [(50_000, 0.0060), (100_000, 0.0030), (200_000, 0.0015)])
def test_the_published_prevalences(found, percent):
    result = what_was_missed(found=found, recall=0.8, confidence=0.95)
    assert (round(100 * result.prevalence, 4), result.missed) == (percent, pytest.approx(found / 4))


def test_the_published_coupon_collections():
    assert round(draws_to_see_all(np.array([1, 2, 3, 4, 5, 6, 5, 4, 3, 2, 1])), 2) == 61.22
    assert round(draws_to_see_all(np.ones(365))) == 2365


@given(st.integers(1, 10**8), st.floats(0.01, 1), st.floats(0.5, 0.999))
def test_more_recall_leaves_less_to_add(found, recall, confidence):
    more, less = (what_was_missed(found=found, recall=r, confidence=confidence) for r in (recall, recall * 0.9))
    assert 0 <= more.unseen_and_among_missed <= less.unseen_and_among_missed <= 1 - confidence
    assert (1 - more.prevalence) ** found == pytest.approx(1 - confidence, rel=1e-6)


@given(st.floats(1e-4, 0.5))
def test_two_kinds_of_coupon_take_what_the_closed_form_says(share):
    assert draws_to_see_all(np.array([share, 1 - share])) == pytest.approx(1 / share + 1 / (1 - share) - 1)


@pytest.mark.parametrize("wrong", [{"found": 0}, {"recall": 0}, {"recall": 80}, {"confidence": 1}, {"recall": np.nan}])
def test_impossible_figures_are_refused(wrong):
    with pytest.raises(ValueError, match="It takes"):
        what_was_missed(**{"found": 10, "recall": 0.8, "confidence": 0.95} | wrong)
