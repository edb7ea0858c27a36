from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from apps.validation.core.certificate import Draws, certified, log_likelihood
from apps.validation.core.forecast import LEAST_FOUND, LEAST_READ, forecast
from apps.validation.core.futures import futures_of
from apps.validation.core.rehearsal import certified_review, in_order
from apps.validation.core.schedule import Standing

seeded = settings(max_examples=15, derandomize=True, deadline=None)


def collection(size, richness, separation, seed=0):
    random = np.random.default_rng(seed)
    relevant = random.random(size) < richness
    return relevant, random.normal(separation * relevant)


def review(size=10_000, richness=0.05, separation=3, read=300, seed=0):
    """Read from the top, with no draws."""
    relevant, scores = collection(size, richness, separation, seed)
    order = np.argsort(-scores)
    finds = relevant[order[:read]]
    standing = Standing(0.8, 0.95, True, int(finds.sum()), size - read, finds, Draws.none(), False)
    return standing, {"unread_scores": scores[order[read:]], "read_scores": scores[order[:read]]}


def after_draws(standing, count, hits, pilot=False):
    hit = np.zeros(count, bool)
    hit[np.linspace(0, count - 1, hits).astype(int)] = True
    draws = Draws(standing.unread - np.arange(count), standing.found + hit.cumsum() - hit, hit, np.full(count, pilot))
    return replace(standing, found=standing.found + hits, unread=standing.unread - count, draws=draws)


@seeded
@given(
    size=st.integers(200, 20_000),
    richness=st.floats(0.01, 1),
    separation=st.floats(-1, 8),
    shares=st.tuples(st.floats(0.05, 0.99), st.floats(0, 1), st.floats(0, 1)),
    target=st.floats(0.5, 0.99),
    pilot=st.booleans(),
)
def test_ranges_are_ordered_and_possible_whatever_the_review(size, richness, separation, shares, target, pilot):
    standing, scores = review(size, richness, separation, read=int(size * shares[0]))
    count = int((standing.unread - 1) * shares[1])
    standing = replace(after_draws(standing, count, int(count * shares[2]), pilot), target=target)
    with np.errstate(divide="raise", over="raise", invalid="raise"):
        said = forecast(standing, **scores)
    assert (said is None) == (standing.found < LEAST_FOUND or len(standing.finds) < LEAST_READ)
    if said:
        for low, estimate, high in (said.left, said.to_certify, said.to_target, *(p.documents for p in said.points)):
            assert 0 <= low <= estimate <= high <= standing.unread
        assert said.to_certify.high <= 4 * said.to_certify.low
        percents = [round(100 * point.recall) for point in said.points]
        assert percents == list(range(100 - len(percents), 100))


@seeded
@given(power=st.integers(-8, 8), shift=st.integers(-10, 10), seed=st.integers(0, 100))
def test_the_unit_and_order_of_the_scores_do_not_matter(power, shift, seed):
    standing, scores = review(seed=seed)
    moved = {name: values[::-1] * 2.0**power + shift for name, values in scores.items()}
    assert forecast(standing, **moved).to_certify == pytest.approx(forecast(standing, **scores).to_certify, rel=0.01)


@seeded
@given(count=st.integers(20, 2000), hits=st.integers(0, 10), pilot=st.booleans())
def test_more_hits_mean_more_left(count, hits, pilot):
    standing, scores = review()
    few, many = (forecast(after_draws(standing, count, n, pilot), **scores) for n in (hits, hits + 5))
    assert few.left.estimate < many.left.estimate


@seeded
@given(count=st.integers(1, 2000), hits=st.integers(0, 20))
def test_draws_reweigh_the_futures_by_the_certificates_likelihood(count, hits):
    standing, scores = review()
    drawn = after_draws(standing, count, min(hits, count // 20))
    before, after = (futures_of(each, *scores.values()) for each in (replace(drawn, draws=Draws.none()), drawn))
    left, here, there = np.intersect1d(before.left, after.left, return_indices=True)
    gained = np.log(after.weights[there] / before.weights[here])
    assert len(left) > 10
    assert np.ptp(gained - log_likelihood(drawn.draws, drawn.found + left)) < 0.05


@pytest.mark.parametrize("hits", [3, 100, 600])
def test_many_draws_overrule_the_scores(hits):
    standing, scores = review(size=100_000, richness=0.005)
    standing = after_draws(standing, 5000, hits, pilot=True)
    low, _, high = forecast(standing, **scores).left
    assert low <= hits / 5000 * standing.unread <= high < 5 * low


def test_a_higher_target_and_each_further_point_cost_more():
    standing, scores = review()
    usual, higher = (forecast(replace(standing, target=target), **scores) for target in (0.8, 0.95))
    assert usual.to_target.estimate < higher.to_target.estimate
    assert usual.to_target.estimate < usual.to_certify.estimate < higher.to_certify.estimate
    costs = [point.documents.estimate for point in usual.points]
    assert all(earlier < later for earlier, later in pairwise(costs[-20:]))
    assert costs[-1] > 5 * costs[0]
    assert costs[0] >= (standing.found + usual.left.low) / 100


def test_a_collection_a_hundred_times_larger_scales_the_ranked_reading_but_not_the_draws():
    standing, scores = review()
    large = replace(
        standing, found=100 * standing.found, unread=100 * standing.unread, finds=standing.finds.repeat(100)
    )
    said, larger = forecast(standing, **scores), forecast(large, **{k: v.repeat(100) for k, v in scores.items()})
    assert larger.left.estimate == pytest.approx(100 * said.left.estimate, rel=0.1)
    assert larger.to_target.estimate == pytest.approx(100 * said.to_target.estimate, rel=0.3)
    assert larger.to_target.estimate < larger.to_certify.estimate < 80 * said.to_certify.estimate


def test_it_counts_down_to_the_draw_that_certifies():
    standing, scores = review(separation=8, read=700)

    def may_stop(now):
        return certified(now.draws, found=now.found, unread=now.unread, target=0.8, confidence=0.95)

    last = next(count for count in range(1, 1000) if may_stop(after_draws(standing, count, 0)))
    assert forecast(after_draws(standing, last - 30, 0), **scores).to_certify.estimate == pytest.approx(30, abs=8)
    assert forecast(after_draws(standing, last - 1, 0), **scores).to_certify.low >= 1
    assert forecast(after_draws(standing, last, 0), **scores).to_certify == (0, 0, 0)


def test_at_half_way_it_is_near_what_rehearsed_reviews_go_on_to_read():
    errors, covered = [], 0
    for seed in range(10):
        relevant, scores = collection(4000, 0.04, 2.5 + seed / 5, seed)
        steps = list(certified_review(in_order(np.argsort(-scores)), relevant, batch=20, seed=str(seed)))
        read, then = next(step for step in steps if 2 * step.standing.found >= relevant.sum())
        low, estimate, high = forecast(then, unread_scores=np.delete(scores, read), read_scores=scores[read]).to_certify
        truth = len(steps[-1].read) - len(read)
        errors.append(np.log(estimate / truth))
        covered += low <= truth <= high
    assert abs(np.mean(errors)) < np.log(1.5)
    assert covered > 5


def test_without_scores_or_finds_it_is_too_soon():
    standing, scores = review()
    assert forecast(review(read=9)[0], **scores) is None
    assert forecast(replace(standing, found=0, unread=0), **scores) is None
    for name in scores:
        assert forecast(standing, **scores | {name: np.empty(0)}) is None
        assert forecast(standing, **scores | {name: np.full(5, -np.inf)}) is None


def test_with_everything_read_nothing_is_left():
    standing, scores = review(size=1000, read=1000)
    said = forecast(standing, **scores)
    assert (said.left, said.to_certify, said.to_target, said.points) == ((0, 0, 0), (0, 0, 0), (0, 0, 0), ())


@pytest.mark.parametrize("spoil", [np.zeros_like, lambda scores: np.where(scores < 0, -np.inf, scores), np.negative])
def test_tied_missing_or_backward_scores_still_give_a_forecast(spoil):
    standing, scores = review()
    said = forecast(standing, **{name: spoil(values).astype(np.float32) for name, values in scores.items()})
    assert 0 < said.left.low < said.left.high < standing.unread
