from collections import Counter

import numpy as np
import pytest
from pyroaring import BitMap

from apps.documents.core.bitmaps import bitmap_of
from apps.validation.core.control import CutOff, cut_offs, measure
from apps.validation.core.drawing import draw_sample
from apps.validation.core.samples import estimate, recall_given, sample_size
from apps.validation.core.searches import Stratum, precision_and_recall

FRAME = 5000


def most_misses(runs):
    """5% of them, and 2.5 standard errors."""
    return runs * 0.05 + 2.5 * (runs * 0.05 * 0.95) ** 0.5


def misses(interval, truth):
    return interval is not None and not interval.low - 1e-12 <= truth <= interval.high + 1e-12


def ranked_collection(richness):
    random = np.random.default_rng(1)
    relevant = random.random(FRAME) < richness
    return relevant, random.normal(size=FRAME) + 2 * relevant


def test_the_published_sample_sizes():
    assert [sample_size(margin=margin, confidence=0.95) for margin in (0.05, 0.02)] == [385, 2401]
    assert [sample_size(margin=0.05, confidence=0.95, population=n) for n in (1, 100, 1000, 10**9)] == [1, 80, 278, 385]


def test_31_of_3000_is_a_richness_of_1_03_per_cent():
    share = estimate(relevant=31, sample=3000, frame=1_000_000, confidence=0.95).share
    assert [f"{bound:.2%}" for bound in share] == ["0.70%", "1.03%", "1.46%"]


@pytest.mark.parametrize("missed", [0, 12, 150, 1000])
def test_the_elusion_interval_covers_recall_at_its_rate(missed):
    frame, wrong = BitMap(range(FRAME)), Counter()
    for seed in range(400):
        relevant = sum(number < missed for number in draw_sample(f"{missed} {seed}", 150, frame))
        for confidence in (0.95, 0.5):
            count = estimate(relevant=relevant, sample=150, frame=FRAME, confidence=confidence).total
            wrong[confidence] += misses(recall_given(found=600, missed=count), 600 / (600 + missed))
    assert wrong[0.95] <= most_misses(400)
    assert missed < 1000 or 120 < wrong[0.5] < 225  # It is not wide enough to cover whatever happens.


@pytest.mark.parametrize("richness", [0.02, 0.25])
def test_a_control_sets_intervals_cover_at_their_rate(richness):
    relevant, scores = ranked_collection(richness)
    cuts, random, wrong = (
        [cut for cut in cut_offs(scores) if cut.depth in (2, 10, 40)],
        np.random.default_rng(2),
        Counter(),
    )
    for _ in range(1000):
        drawn = random.choice(FRAME, 300, replace=False)
        for row in measure(cuts, scores[drawn], relevant[drawn], 0.95):
            both, above = (relevant & (scores >= row.cut_off.score)).sum(), row.cut_off.documents
            truths = {
                "precision": both / above,
                "recall": both / relevant.sum(),
                "f1": 2 * both / (above + relevant.sum()),
            }
            for name, truth in truths.items():
                wrong[name, row.cut_off.depth] += misses(getattr(row, name), truth)
    assert len(wrong) == 9
    assert 5 < max(wrong.values()) <= most_misses(1000)


def test_a_cut_off_takes_in_ties_and_never_what_cannot_be_ranked():
    cuts = {cut.depth: cut for cut in cut_offs(np.array([5, 4, 4, 4, 3, 2, 1, 0, -np.inf, -np.inf]))}
    assert [cuts[depth][1:] for depth in (0.1, 10, 20, 50, 100)] == [(5, 1), (5, 1), (4, 4), (3, 5), (0, 8)]
    [row] = measure([CutOff(50, 3, 5)], [5, 4, 3, 1, None], [True, True, False, True, True], 0.95)
    assert (row.precision.estimate, row.recall.estimate, row.f1.estimate) == pytest.approx((2 / 3, 1 / 2, 4 / 7))
    assert measure([CutOff(10, 5, 1)], [1.0], [False], 0.95)[0][3:] == (None, None, None)


@pytest.mark.parametrize("parts", [[(0, FRAME, 200)], [(0, 500, 500), (500, 3000, 60), (3000, FRAME, 40)]])
def test_a_search_terms_intervals_cover_at_their_rate(parts):
    labels, scores = ranked_collection(0.15)
    relevant, hits = bitmap_of(np.flatnonzero(labels)), bitmap_of(np.flatnonzero(scores > 1.5))
    truths = np.array([len(hits & relevant) / len(hits), len(hits & relevant) / len(relevant)])
    random, found = np.random.default_rng(3), []
    for _ in range(40):
        drawn = [bitmap_of(start + random.choice(stop - start, size, replace=False)) for start, stop, size in parts]
        strata = [
            Stratum(BitMap(range(*part[:2])), each, each & relevant) for part, each in zip(parts, drawn, strict=True)
        ]
        found.append(precision_and_recall(hits, strata, 0.95))
    low, likeliest, high = np.array(found).transpose(2, 0, 1)
    assert ((truths < low) | (truths > high)).sum(axis=0).max() <= most_misses(40)
    assert likeliest.mean(axis=0) == pytest.approx(truths, abs=0.05)
    assert (high - low).mean() < 0.7
