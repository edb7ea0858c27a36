"""How good the forecast is, and how quick: python -m benchmarks.forecast FOLDER…

Each FOLDER is a judged collection. Every topic is reviewed until certified, and the forecasts made on the way are set
beside what then happened. The constants were fitted on every other topic, in the order of their names.
"""

import argparse
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import numpy as np

from apps.modeling.core.ranker import Settings, fit, head, score
from apps.modeling.core.store import Features
from apps.validation.core.certificate import Draws
from apps.validation.core.forecast import Forecast, forecast
from apps.validation.core.intervals import Interval
from apps.validation.core.rehearsal import CONFIDENCE, TARGET, certified_review
from apps.validation.core.schedule import Standing
from benchmarks.judged import documents_of, topics_of
from benchmarks.ranking import make_features, read_sources
from benchmarks.splice import read_rows

RECALLS = {"25% found": 0.25, "50% found": 0.5, "75% found": 0.75, "90% found": 0.9}
DRAWING = "draws under way"
DRAWS_UNDER_WAY = 200
CLOSE, NARROW = 1.5, 4
DRY_BATCHES = 10


@dataclass(frozen=True)
class Trial:
    moment: str
    figure: str
    said: Interval | None
    truth: int

    @property
    def close(self) -> bool:
        return self.said is not None and self.truth / CLOSE <= self.said.estimate <= self.truth * CLOSE

    @property
    def covered(self) -> bool:
        return self.said is not None and self.said.low <= self.truth <= self.said.high

    @property
    def narrow(self) -> bool:
        return self.said is not None and self.said.high <= NARROW * self.said.low


class Learner:
    """Ranks as `simulate` does. To save time, it runs only one round in ten while nothing is being found."""

    def __init__(self, features: Features, request: str, relevant: np.ndarray, seed: int, patience: int) -> None:
        self.features, self.request, self.relevant, self.seed = features, request, relevant, seed
        self.patience, self.trained_on, self.newest = patience, -1, np.empty(0)

    def scores(self, read: np.ndarray) -> np.ndarray:
        since = read[self.trained_on :]
        if self.trained_on < 0 or len(since) >= self.patience or self.relevant[since].any():
            model = fit(self.features, self.request, read, self.relevant[read], settings=Settings(), seed=self.seed)
            self.trained_on, self.newest = len(read), score(self.features, model)
        return self.newest

    def ranking(self, read: np.ndarray, count: int) -> np.ndarray:
        best = head(self.scores(read), read, count)
        if len(best) < count:
            return np.r_[best, np.setdiff1d(np.flatnonzero(~self.features.rankable), read)][:count]
        return best


def trials(learner: Learner, *, batch: int, seed: str) -> Iterator[Trial]:
    """A review that made no forecast at some moment has a trial all the same, which counts as a miss."""
    relevant = int(learner.relevant.sum())
    made: dict[str, tuple[Standing, Forecast | None]] = {}
    ranked_at_target = None
    for read, standing in certified_review(learner.ranking, learner.relevant, batch=batch, seed=seed):
        reached = [moment for moment, recall in RECALLS.items() if standing.found >= recall * relevant]
        reached += [DRAWING] * (len(standing.draws.counted) >= DRAWS_UNDER_WAY)
        for moment in (moment for moment in reached if moment not in made):
            scores = learner.scores(read)
            made[moment] = standing, forecast(standing, unread_scores=np.delete(scores, read), read_scores=scores[read])
        if ranked_at_target is None and standing.found >= TARGET * relevant - 1e-9:
            ranked_at_target = len(standing.finds)
    for moment, (then, said) in made.items():
        if then.unread > standing.unread:
            yield Trial(moment, "until certified", said.to_certify if said else None, then.unread - standing.unread)
        if ranked_at_target is not None and ranked_at_target > len(then.finds):
            yield Trial(
                moment, "until the target", said.to_target if said else None, ranked_at_target - len(then.finds)
            )
        yield Trial(moment, "relevant left", said.left if said else None, relevant - then.found)


def summary(group: list[Trial]) -> str:
    said = [(trial.said, trial.truth) for trial in group if trial.said]
    ratio = median([(guess.estimate + 1) / (truth + 1) for guess, truth in said] or [np.nan])
    span = median([guess.high / max(guess.low, 1) for guess, _ in said] or [np.nan])
    close, covered, both = np.mean([(t.close, t.covered, t.covered and t.narrow) for t in group], axis=0)
    return (
        f"{len(said)} forecasts in {len(group)} reviews, within {CLOSE} times {close:.0%}, in range {covered:.0%}, "
        f"in a range of at most {NARROW} times {both:.0%}, median ratio {ratio:.2f}, median span {span:.1f}"
    )


def milliseconds(size: int = 1_000_000, read: int = 100_000, drawn: int = 20_000) -> float:
    """The median CPU time of a forecast, late in a large review."""
    random, turns = np.random.default_rng(0), np.arange(drawn)
    finds, hits = random.random(read - drawn) < np.linspace(0.9, 0.1, read - drawn), random.random(drawn) < 0.02
    found = int(finds.sum() + hits.sum())
    draws = Draws(size - read + drawn - turns, found - hits[::-1].cumsum()[::-1], hits, turns < drawn // 10)
    standing = Standing(TARGET, CONFIDENCE, True, found, size - read, finds, draws, True)
    scores = random.normal(np.where(np.arange(size) < read, 0.5, -1), 0.3).astype(np.float32)
    times = []
    for _ in range(21):
        start = time.process_time()
        forecast(standing, unread_scores=scores[read:], read_scores=scores[:read])
        times.append(time.process_time() - start)
    return 1000 * median(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, metavar="FOLDER")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--batch", type=int, default=10)
    options = parser.parse_args()
    print(f"A forecast at 1,000,000 scores: {milliseconds():.1f} ms", flush=True)
    results: dict[tuple[str, str], list[tuple[int, Trial]]] = defaultdict(list)
    place = 0
    for folder in sorted(options.folders):
        names = [row["id"] for row in read_rows(documents_of(folder))]
        with tempfile.TemporaryDirectory() as scratch:
            features = make_features(read_sources(documents_of(folder)), Path(scratch))
            for topic in sorted(topics_of(folder), key=lambda topic: topic.id):
                relevant = np.array([name in topic.relevant for name in names])
                learner = Learner(features, topic.request, relevant, options.seed, DRY_BATCHES * options.batch)
                for trial in trials(learner, batch=options.batch, seed=f"{options.seed}:{topic.id}"):
                    results[trial.figure, trial.moment].append((place % 2, trial))
                    if trial.moment == "50% found":
                        print(f"{folder.name} {topic.id}, {trial.figure}: {trial.truth:,}, {trial.said}", flush=True)
                place += 1
    for (figure, moment), group in sorted(results.items()):
        print(f"{figure}, {moment}: {summary([trial for _, trial in group])}")
        for half, name in enumerate(("odd topics", "even topics") if moment == "50% found" and place > 1 else ()):
            print(f"  {name}: {summary([trial for side, trial in group if side == half])}")


if __name__ == "__main__":
    main()
