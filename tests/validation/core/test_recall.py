import numpy as np
from hypothesis import given
from hypothesis import settings as budget
from hypothesis import strategies as st
from pyroaring import BitMap

from apps.validation.core.certificate import Draws
from apps.validation.core.evidence import NEVER, Drawn, Entry, Evidence, coded_as
from apps.validation.core.recall import recall_of, relevant_range

STEP = st.tuples(
    st.sampled_from(["read", "read", "bulk", "undo", "draw", "look"]),
    st.integers(0, 7),
    st.sampled_from([True, False, None]),
)


@budget(max_examples=50)
@given(st.lists(STEP, min_size=10, max_size=40))
def test_evidence_kept_step_by_step_is_that_of_the_whole_ledger(steps):
    scope, histories = BitMap(range(7)), {number: [] for number in range(8)}
    evidence, moment, changed, draws, frames = Evidence(), 0, set(), [], []

    def catch_up():
        evidence.add_draws(draws[len(evidence.draws) :])
        evidence.advance({number: histories[number] for number in changed}, moment)
        changed.clear()

    for kind, number, value in steps:
        history = histories[number]
        frame = {n for n in scope if coded_as(histories[n], moment) is None} - {draw.number for draw in draws}
        if kind == "look":
            catch_up()
        elif kind == "draw" and frame:
            draws.append(Drawn(sorted(frame)[number % len(frame)], moment, len(frame), False))
            frames.append(frame)
        elif kind in ("read", "bulk") or (kind == "undo" and history and history[-1].undoes is None):
            moment += 1
            said = (None, history[-1].moment) if kind == "undo" else (value, None)
            history.append(Entry(moment, *said, 1, 1, NEVER if kind == "bulk" else moment, False))
            changed.add(number)
    catch_up()

    tally, now = evidence.tally(scope, BitMap()), {n: coded_as(histories[n], moment) for n in scope}
    assert [set(frame) for frame in evidence.frames(scope)] == frames
    known = [sum(now[n] is not False for n in set(scope) - frame) for frame in frames]
    assert tally.draws.known.tolist() == known[: len(tally.draws)]
    assert sorted(tally.relevant) == sorted(value for value in now.values() if value is not None)
    recall = recall_of(tally, target=0.8, confidence=0.95, complete=True)
    assert all(0 <= point.low <= point.estimate <= point.high <= 1 for point in recall.series)


def test_each_end_of_the_range_holds_with_its_confidence():
    rng, ends = np.random.default_rng(0), []
    for _ in range(200):
        hit = rng.permutation(2000)[:300] < 100
        draws = Draws(2000 - np.arange(300), hit.cumsum() - hit, hit, np.ones(300, bool))
        ends.append(relevant_range(draws, found=int(hit.sum()), unread=1700, confidence=0.95))
    low, high = np.array(ends).T
    assert max((low > 100).mean(), (high < 100).mean()) <= 0.05
    assert np.median(high / low) < 5
