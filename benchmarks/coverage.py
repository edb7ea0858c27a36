"""How often the certificate's bound is ever wrong, in simulated reviews: python -m benchmarks.coverage

A bound is wrong when the true count of relevant documents is ruled out. That is checked after every draw.
"""

import argparse
import heapq
from collections import defaultdict
from collections.abc import Callable
from itertools import count, product

import numpy as np
from pyroaring import BitMap

from apps.validation.core.certificate import ruled_out
from apps.validation.core.drawing import draw
from apps.validation.core.evidence import Drawn, Entry, Evidence
from apps.validation.core.rehearsal import CONFIDENCE, certified_review, in_order

RANKINGS = ("good", "random", "hidden cluster")
REVIEWERS = 20
LOOKS = 12


def collection(kind: str, size: int, richness: float, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Which documents are relevant, and their ranking. A hidden cluster has a quarter of them, ranked last."""
    relevant = rng.permutation(size) < round(size * richness)
    scores = rng.normal(size=size) + relevant * (kind != "random") * 3
    if kind == "hidden cluster":
        scores[np.flatnonzero(relevant)[::4]] = -np.inf
    return relevant, np.argsort(-scores)


def wrong_alone(relevant: np.ndarray, order: np.ndarray, rng: np.random.Generator) -> bool:
    """One reviewer, with the product's schedule, until the review may stop."""
    *_, last = certified_review(in_order(order), relevant, batch=len(order) // 40, seed=rng.bytes(8).hex())
    return ruled_out(last.standing.draws, int(relevant.sum()), CONFIDENCE)


def wrong_in_a_team(relevant: np.ndarray, order: np.ndarray, rng: np.random.Generator) -> bool:
    """Twenty reviewers, whose ledger is read as a live review's is. Half of what they get is draws, from the start.

    Relevant documents take longer to read and are skipped more often, which would flatter a bound that took answers
    as they came. A skip or an expired lease passes the document on. One first decision in 30 is wrong, and is later
    undone by its reviewer or overturned at the second level.
    """
    scope, seed, evidence = BitMap(range(len(order))), rng.bytes(8).hex(), Evidence()
    frame, handed, ranked = BitMap(scope), BitMap(), iter(order.tolist())
    first = relevant ^ (rng.random(len(order)) < 1 / 30)
    # What a reviewer would leave standing: they undo their own mistakes on the odd numbers.
    values = np.where(np.arange(len(order)) % 2, relevant, first)
    histories, changed = defaultdict[int, list[Entry]](list), set[int]()
    due: list[tuple[float, int, bool]] = []
    moments, moment, length = count(1), 0, len(order) * 3 // 5

    def record(number: int, value: bool | None, *, undoes: int | None = None, level: int = 1) -> None:
        nonlocal moment
        moment = next(moments)
        histories[number].append(Entry(moment, value, undoes, level, number % REVIEWERS + level, moment, False))
        changed.add(number)
        frame.discard(number)

    for now, (luck, pace, delay) in enumerate(rng.random((length, 3)).tolist(), 1):
        if luck < 0.5:
            number = draw(seed, len(evidence.draws) + 1, frame)
            evidence.add_draws([Drawn(number, moment, len(frame), False)])
            frame.remove(number)
        else:
            number = next(number for number in ranked if number not in handed)
        if number not in handed:  # A draw that someone already holds stays with them.
            handed.add(number)
            passed_on = 100 * (delay < (0.2 if first[number] else 0.05))
            heapq.heappush(due, (now + 2 * REVIEWERS * pace * (1 + first[number]) + passed_on, number, False))
        while due and due[0][0] <= now:
            _, number, mending = heapq.heappop(due)
            values[number] = (relevant if mending else first)[number]
            if mending:
                if number % 2:
                    record(number, None, undoes=histories[number][0].moment)
                record(number, bool(relevant[number]), level=1 if number % 2 else 2)
            else:
                record(number, bool(first[number]))
                if first[number] != relevant[number]:
                    heapq.heappush(due, (now + 200 * delay, number, True))
        if now % (length // LOOKS) == 0:
            evidence.advance({number: histories[number] for number in changed}, moment)
            changed.clear()
            # The certificate is of the reviewers' own decisions: those in force, and those that they would make.
            if ruled_out(evidence.tally(scope, BitMap()).draws, int(values.sum()), CONFIDENCE):
                return True
    return False


def share_wrong(wrong: Callable[..., bool], kind: str, *, size: int, richness: float, reviews: int) -> float:
    generators = np.random.default_rng([RANKINGS.index(kind), size, round(richness * 1000)]).spawn(reviews)
    return float(np.mean([wrong(*collection(kind, size, richness, rng), rng) for rng in generators]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--reviews", type=int, default=2000, help="for each case")
    reviews = parser.parse_args().reviews
    allowed = 1 - CONFIDENCE + 3 * (CONFIDENCE * (1 - CONFIDENCE) / reviews) ** 0.5
    cases = [
        *product([wrong_alone], RANKINGS, [(5000, 0.002), (2500, 0.02), (1500, 0.2)]),
        *product([wrong_in_a_team], RANKINGS, [(1000, 0.02), (1000, 0.2)]),
    ]
    worst = 0.0
    for wrong, kind, (size, richness) in cases:
        share = share_wrong(wrong, kind, size=size, richness=richness, reviews=reviews)
        team = "alone" if wrong is wrong_alone else f"team of {REVIEWERS}"
        print(f"{team}, {kind} ranking, richness {richness:.1%}: ever wrong in {share:.2%}", flush=True)
        worst = max(worst, share)
    if worst > allowed:
        raise SystemExit(f"The bound was wrong in more than {allowed:.2%} of the reviews of some case.")


if __name__ == "__main__":
    main()
