import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from apps.validation.core import certificate, schedule
from apps.validation.core.certificate import GRID, Draws, certified, likeliest_relevant, most_relevant, stakes
from apps.validation.core.rehearsal import certified_review, in_order
from benchmarks import coverage
from benchmarks.stopping import qbcb_stop


def drawn(hits, *, frame, known, pilot=0):
    hits = np.array(hits, bool)
    turns = np.arange(len(hits))
    return Draws(frame - turns, known + hits.cumsum() - hits, hits, turns < pilot)


reviews = st.tuples(st.lists(st.booleans(), max_size=25), st.integers(25, 80), st.integers(0, 60))


def ever_wins(draws, relevant):
    """The definition, a draw at a time."""
    bets = [1.0] * len(GRID)
    for frame, known, hit in zip(draws.frame, draws.known, draws.hit, strict=True):
        p = (relevant - known) / frame
        if p >= 1 and not hit:
            return True
        bets = [bet * (theta if hit else (1 - theta * p) / (1 - p)) for bet, theta in zip(bets, GRID, strict=True)]
        if sum(bets) / len(bets) >= 20:
            return True
    return False


@settings(max_examples=60)
@given(reviews)
def test_the_bound_and_the_estimate_are_those_of_the_definition(review):
    hits, frame, known = review
    draws, counts = drawn(hits, frame=frame, known=known), {"found": known + sum(hits), "unread": frame - len(hits)}
    possible = range(counts["found"], counts["found"] + counts["unread"] + 1)
    most = most_relevant(draws, confidence=0.95, **counts)
    assert most == max([m for m in possible if not ever_wins(draws, m)], default=counts["found"])
    assert certified(draws, target=0.8, confidence=0.95, **counts) == (5 * counts["found"] >= 4 * most)

    def likelihood(m):
        return math.prod(np.where(draws.hit, draws.chances(m), 1 - draws.chances(m)))

    assert likelihood(likeliest_relevant(draws, **counts)) == pytest.approx(max(map(likelihood, possible)))


@given(st.integers(2, 200), st.data())
def test_the_bet_is_fair_at_the_true_count(frame, data):
    left = data.draw(st.integers(0, frame - 1))
    on_hit, on_miss = (stakes(drawn([hit], frame=frame, known=7), 7 + left)[-1] for hit in (True, False))
    assert left / frame * on_hit + (1 - left / frame) * on_miss == pytest.approx(1)


@pytest.mark.parametrize(("hits", "published"), [(0, 15), (1, 26)])
def test_what_80_percent_at_95_costs_in_draws_over_richness(hits, published, monkeypatch):
    monkeypatch.setattr(certificate, "GRID", np.array([0, 0.05, 0.1, 0.2, 0.3, 0.45, 0.6, 0.8]))
    found, frame = 10_000, 1_000_000
    draws = drawn(np.arange(4000) < hits, frame=frame, known=found)
    needed = (stakes(draws, found / 0.8) >= 20).argmax() + 1
    assert needed * found / frame == pytest.approx(published, rel=0.06)


def test_pilot_draws_move_the_estimate_and_not_the_bound():
    draws, counts = drawn([1] + [0] * 99, frame=1000, known=50, pilot=100), {"found": 51, "unread": 900}
    assert most_relevant(draws, confidence=0.95, **counts) == 951
    assert likeliest_relevant(draws, **counts) == 60


@pytest.mark.parametrize(("sampled", "stop"), [(14, 14), (22, 21), (30, 28), (50, 45), (100, 87)])
def test_the_baseline_stops_where_lewis_yang_and_frieder_do(sampled, stop):
    assert qbcb_stop(sampled) == stop


@pytest.mark.parametrize("kind", coverage.RANKINGS)
@pytest.mark.parametrize("wrong", [coverage.wrong_alone, coverage.wrong_in_a_team])
def test_the_bound_is_seldom_ever_wrong(wrong, kind):
    # Of 50 reviews, a rate of 5% gives more than 7 three times in a thousand.
    assert coverage.share_wrong(wrong, kind, size=400, richness=0.2, reviews=50) <= 7 / 50


def test_the_coverage_simulation_catches_a_bound_that_is_too_bold(monkeypatch):
    monkeypatch.setattr(coverage, "CONFIDENCE", 0.2)
    assert coverage.share_wrong(coverage.wrong_in_a_team, "good", size=400, richness=0.2, reviews=50) > 7 / 50


def test_draws_wait_for_the_ranking_to_run_dry_and_for_a_complete_collection():
    relevant = np.arange(20_000) < 600
    steps = list(certified_review(in_order(np.arange(20_000)), relevant, batch=20, seed="dry"))
    early, last = steps[20].standing, steps[-1].standing
    assert schedule.plan(early).pilot
    assert last.found == 600
    assert len(steps[-1].read) < 600 + 25 * 20_000 / 600
    dry = schedule.Standing(0.8, 0.95, False, 600, 19_000, relevant[:1000], Draws.none(), False)
    assert (schedule.plan(dry).pilot, schedule.plan(dry).share) == (True, schedule.PILOT_SHARE)


def test_a_review_that_finds_nothing_reads_everything_once():
    *_, last = certified_review(in_order(np.arange(95)), np.zeros(95, bool), batch=10, seed="none")
    assert sorted(last.read) == list(range(95))
