from math import sqrt

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import binomtest, chi2_contingency
from sklearn.metrics import cohen_kappa_score, matthews_corrcoef

from apps.validation.core.agreement import Cells, cells_of, difference_of, measures_of
from apps.validation.core.shares import share_of

# Roitblat, Kershaw and Oot (2010).
TEAM_A, TEAM_B, A_AND_B = Cells(238, 250, 971, 3541), Cells(263, 225, 1175, 3337), Cells(580, 629, 858, 2933)
PUBLISHED = {
    TEAM_A: {
        "agreement": ".7558",
        "chi_square": "178.37",
        "precision": ".196857",
        "recall": ".487705",
        "f1": ".280495",
    },
    TEAM_B: {
        "agreement": ".7200",
        "chi_square": "166.73",
        "precision": ".182893",
        "recall": ".538934",
        "f1": ".273105",
    },
    A_AND_B: {"agreement": ".7026", "chi_square": "287.31", "kappa": ".238", "phi": ".240"},
    # The paper prints a χ² of 203.07, which its cells do not give.
    Cells(216, 272, 739, 3773): {"agreement": ".798", "chi_square": "221.58", "d_prime": ".835"},
    Cells(78617, 92908, 211403, 1430684): {"precision": ".271074", "recall": ".458341", "f1": ".340669"},
    Cells(90416, 81109, 216359, 1425728): {"precision": ".294731", "recall": ".527130", "f1": ".378072"},
}


def defined(cells):
    return {name: measure for name, measure in vars(measures_of(cells)).items() if hasattr(measure, "value")}


@pytest.mark.parametrize(("cells", "name"), [(cells, name) for cells, row in PUBLISHED.items() for name in row])
def test_published_value(cells, name):
    found, printed = getattr(measures_of(cells), name), PUBLISHED[cells][name]
    assert round(getattr(found, "value", found), len(printed.split(".")[1])) == float(printed)


def test_specific_agreement_overlap_and_an_exact_interval():
    found = measures_of(TEAM_A)
    assert found.positive_agreement.value == pytest.approx(476 / 1697)
    assert found.negative_agreement.value == pytest.approx(7082 / 8303)
    assert found.overlap.value == pytest.approx(238 / 1459)
    assert found.recall[2:] == pytest.approx(tuple(binomtest(238, 488).proportion_ci()))


def test_standard_errors_and_intervals_match_repeated_sampling():
    true = Cells(120, 30, 70, 380)
    tables = np.random.default_rng(1).multinomial(600, np.array(true) / 600, 1500).tolist()
    samples = [defined(Cells(*table)) for table in tables]
    assert len(defined(true)) == 10
    for name, measure in defined(true).items():
        assert np.std([each[name].value for each in samples]) == pytest.approx(measure.standard_error, rel=0.06), name
        assert np.mean([each[name].low <= measure.value <= each[name].high for each in samples]) > 0.935, name


@settings(max_examples=30)
@given(st.builds(Cells, *[st.integers(1, 60)] * 4))
def test_measures_match_other_implementations(cells):
    first, second = np.repeat([True, True, False, False], cells), np.repeat([True, False, True, False], cells)
    found, test = measures_of(cells), chi2_contingency(np.reshape(cells, (2, 2)), correction=False)
    assert cells_of(first, second) == cells
    assert found.kappa.value == pytest.approx(cohen_kappa_score(first, second))
    assert found.phi.value == pytest.approx(matthews_corrcoef(first, second))
    assert (found.chi_square, found.chi_square_p) == pytest.approx((test.statistic, test.pvalue))


@given(st.builds(Cells, *[st.sampled_from([0, 1, 7, 10**6])] * 4))
def test_a_defined_measure_is_finite_and_inside_its_interval(cells):
    for value, error, low, high in defined(cells).values():
        assert np.isfinite([value, error]).all()
        assert low is None or low <= value <= high


@pytest.mark.parametrize(
    ("cells", "names"),
    [
        (Cells(0, 0, 0, 0), ""),
        (Cells(0, 0, 0, 9), "agreement negative_agreement"),
        (Cells(0, 3, 0, 9), "agreement positive_agreement negative_agreement overlap recall f1 kappa"),
    ],
)
def test_a_measure_that_would_divide_by_zero_is_undefined(cells, names):
    assert set(defined(cells)) == set(names.split())
    assert measures_of(cells).chi_square is None


def test_perfect_agreement_claims_no_certainty():
    found = measures_of(Cells(3, 0, 0, 4))
    assert (found.kappa.value, found.kappa.low, found.phi.low, found.d_prime) == (1, None, None, None)
    assert found.agreement.low < 0.6


def test_separate_pairs_give_pearsons_test_and_shared_documents_mcnemars():
    apart = difference_of(TEAM_A, TEAM_B)
    assert apart.z**2 == pytest.approx(chi2_contingency([[3779, 1221], [3600, 1400]], correction=False).statistic)
    assert apart.p < 0.001 and "Fisher" in apart.method
    same = difference_of(Cells(40, 5, 5, 50), Cells(40, 9, 9, 42), Cells(80, 10, 2, 8))
    assert (same.z, same.p) == pytest.approx((8 / sqrt(12), 2 * 79 / 4096))
    assert difference_of(TEAM_A, Cells(0, 0, 0, 0)) is None
    assert difference_of(Cells(1, 0, 0, 1), Cells(1, 0, 0, 2), Cells(2, 0, 0, 0)).p == 1


def test_the_test_for_partly_shared_documents_keeps_its_level():
    rng, rejected = np.random.default_rng(2), []
    for _ in range(2000):
        hard = rng.random(400) < 0.3  # Both pairs tend to disagree on the same documents.
        one, other = rng.random((2, 400)) < np.where(hard, 0.25, 0.98)
        pairs = [cells_of(np.ones(len(agreed), bool), agreed) for agreed in (one[:350], other[80:])]
        rejected.append(difference_of(*pairs, cells_of(one[80:350], other[80:350])).p < 0.05)
    assert np.mean(rejected) == pytest.approx(0.05, abs=0.015)


def test_a_share_is_the_same_however_the_documents_arrive():
    whole = share_of("seed", 10, range(10_000))
    assert 900 < len(whole) < 1100 and whole != sorted(whole)
    assert set(whole) == {*share_of("seed", 10, range(9999, 4999, -1)), *share_of("seed", 10, range(5000))}
    assert len(share_of("seed", 100, range(500))) == 500
