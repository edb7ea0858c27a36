import hashlib
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyroaring import BitMap

from apps.validation.core import audit
from apps.validation.core.audit import Count, draw_strata, figures_of, shuffled
from apps.validation.core.intervals import count_interval

counts = st.tuples(st.integers(1, 3000), st.floats(0, 1), st.floats(0, 1)).map(
    lambda x: Count(x[0], sample := max(round(x[0] * x[1]), 1), round(sample * x[2]))
)


def test_the_estimates_weigh_each_stratum_by_its_size_and_the_bounds_share_the_error():
    strata = [Count(10_000, 500, 400), Count(20_000, 500, 25), Count(200_000, 2000, 10)]
    figures = figures_of(strata, 0.94)
    a, b, c = (count_interval(hits=hits, sample=n, frame=frame, confidence=0.98) for frame, n, hits in strata)
    assert figures.recall == pytest.approx((a.low / (a.low + b.high + c.high), 0.8, a.high / (a.high + b.low + c.low)))
    assert figures.precision == pytest.approx((a.low / 10_000, 0.8, a.high / 10_000))
    assert figures.missed == pytest.approx((b.low + c.low, 2000, b.high + c.high))


def test_a_stratum_that_is_read_whole_or_empty_is_exact_and_costs_no_confidence():
    figures = figures_of([Count(40, 40, 30), Count(0, 0, 0), Count(900, 100, 1)], 0.95)
    assert figures.precision == (0.75, 0.75, 0.75)
    assert figures.missed == count_interval(hits=1, sample=100, frame=900, confidence=0.95)


def test_without_a_relevant_document_there_is_no_recall():
    assert figures_of([Count(40, 10, 0), Count(50, 10, 0), Count(900, 100, 0)], 0.95).recall is None


@settings(max_examples=15)
@given(st.tuples(counts, counts, counts))
def test_bounds_are_ordered_and_clearing_a_miss_never_lowers_recall(strata):
    if before := figures_of(strata, 0.95).recall:
        assert 0 <= before.low <= before.high <= 1
        cleared = figures_of([*strata[:2], strata[2]._replace(hits=0)], 0.95).recall
        assert cleared is None or (cleared.low >= before.low and cleared.estimate >= before.estimate)


def test_the_draw_can_be_repeated_with_sha256_alone_and_mixes_the_strata():
    frames = [BitMap(range(0, 100)), BitMap(range(100, 130)), BitMap(range(130, 1000))]
    samples = draw_strata("s", frames, [50, 50, 200])
    assert [len(set(sample) & set(frame)) for sample, frame in zip(samples, frames, strict=True)] == [50, 30, 200]
    assert samples[2][0] == 130 + int(hashlib.sha256(b"s:unread:1").hexdigest(), 16) % 870
    order = shuffled("s", samples)
    assert order == sorted(np.concatenate(samples), key=lambda n: hashlib.sha256(f"s:order:{n}".encode()).digest())


@pytest.mark.parametrize(("richness", "reached"), [(0.1, 0.9), (0.01, 0.6)])
def test_the_intervals_cover_when_reviewers_err_one_time_in_five(monkeypatch, richness, reached):
    monkeypatch.setattr(audit, "count_interval", cache(count_interval))
    random, runs = np.random.default_rng(5), 1000
    truth = random.random(100_000) < richness
    read = random.random(len(truth)) < np.where(truth, reached, richness)
    called = truth ^ (random.random(len(truth)) < 0.2)
    strata = [truth[read & called], truth[read & ~called], truth[~read]]
    recall, precision = strata[0].sum() / truth.sum(), strata[0].mean()
    assert recall < 0.85 * truth[read].sum() / truth.sum(), "The errors must matter."

    def sampled(stratum, size):
        size = min(size, len(stratum))
        return Count(len(stratum), size, int(random.choice(stratum, size, replace=False).sum()))

    audits = [figures_of(list(map(sampled, strata, (500, 500, 2000))), 0.95) for _ in range(runs)]
    covered = [
        f.recall.low <= recall <= f.recall.high and f.precision.low <= precision <= f.precision.high for f in audits
    ]
    assert np.mean(covered) >= 0.95
    assert np.mean([f.recall.estimate for f in audits]) == pytest.approx(recall, abs=0.015)
    assert np.median([f.recall.high - f.recall.low for f in audits]) < (0.2 if richness > 0.05 else 0.45)
