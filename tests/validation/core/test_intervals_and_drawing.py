import hashlib
from collections import Counter
from fractions import Fraction
from math import comb

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyroaring import BitMap

from apps.validation.core.drawing import draw_sample
from apps.validation.core.intervals import count_interval, share_interval

counts = st.lists(st.integers(0, 120), min_size=3, max_size=3).map(sorted)


def chance(hits, *, frame, relevant, sample):
    return Fraction(comb(relevant, hits) * comb(frame - relevant, sample - hits), comb(frame, sample))


@settings(max_examples=40)
@given(counts)
def test_a_count_interval_is_every_count_that_neither_tail_rules_out(drawn):
    hits, sample, frame = drawn
    tail = Fraction(2503, 100_000)  # Not 1/40, which some tails equal exactly.

    def plausible(relevant):
        chances = [chance(k, frame=frame, relevant=relevant, sample=sample) for k in range(sample + 1)]
        return sum(chances[: hits + 1]) > tail and sum(chances[hits:]) > tail

    kept = [relevant for relevant in range(frame + 1) if plausible(relevant)]
    low, estimate, high = count_interval(hits=hits, sample=sample, frame=frame, confidence=float(1 - 2 * tail))
    assert (low, high) == (kept[0], kept[-1])
    assert low <= estimate <= high


def test_the_estimate_stays_inside_when_nearly_all_is_sampled():
    assert count_interval(hits=1, sample=99, frame=100, confidence=0.95) == (1, 1, 1)


@settings(max_examples=40)
@given(counts.filter(lambda drawn: drawn[1]))
def test_a_share_interval_leaves_each_tail_its_due(drawn):
    hits, trials, _ = drawn
    low, estimate, high = share_interval(hits=hits, trials=trials, confidence=0.9)

    def chances(share):
        return [comb(trials, k) * share**k * (1 - share) ** (trials - k) for k in range(trials + 1)]

    assert sum(chances(low)[hits:]) == pytest.approx(0.05) if hits else low == 0
    assert sum(chances(high)[: hits + 1]) == pytest.approx(0.05) if hits < trials else high == 1
    assert low <= estimate <= high


@pytest.mark.parametrize(("hits", "sample", "frame", "confidence"), [(3, 2, 9, 0.9), (1, 9, 2, 0.9), (1, 2, 9, 95)])
def test_impossible_counts_are_refused(hits, sample, frame, confidence):
    with pytest.raises(ValueError, match=r"cannot have|not between"):
        count_interval(hits=hits, sample=sample, frame=frame, confidence=confidence)


@settings(max_examples=40)
@given(st.text(max_size=8), st.integers(0, 30), st.sets(st.integers(0, 2**32 - 1), max_size=25))
def test_a_draw_is_what_the_manual_tells_an_expert_to_compute(seed, size, numbers):
    frame, left, expected = BitMap(numbers), sorted(numbers), []
    for turn in range(1, min(size, len(left)) + 1):
        expected.append(left.pop(int(hashlib.sha256(f"{seed}:{turn}".encode()).hexdigest(), 16) % len(left)))
    assert draw_sample(seed, size, frame) == expected
    assert frame == BitMap(numbers)


def test_every_ordered_sample_is_as_likely_as_any_other():
    seen = Counter(tuple(draw_sample(str(seed), 2, BitMap([3, 4, 70_000, 9_000_000]))) for seed in range(6000))
    assert len(seen) == 12
    assert sum((count - 500) ** 2 / 500 for count in seen.values()) < 31.3  # χ² with 11 degrees of freedom, at 0.1%.
