"""What a study found: its table, its sentence and its curves. A study that is not done shows the runs that are."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from apps.matters.core.rounding import counted
from apps.reports.core.gain_chart import Curve, Panel, gain_chart
from apps.reports.core.measures import (
    EFFORTS,
    HEADLINE_EFFORT,
    HEADLINE_RECALL,
    RECALLS,
    Spread,
    reading_for,
    reading_to,
    recall_after,
    spread_of,
)
from apps.reports.core.methods import KEYWORDS, RANDOM, methods_of
from apps.reports.studies.models import Study, StudyRun

CURVE_POINTS = 200


@dataclass(frozen=True)
class Row:
    method: str
    label: str
    baseline: bool
    repeats: int
    reading: list[Spread | None]  # To each of RECALLS.
    recall: list[Spread]  # After each of EFFORTS.
    kept: Spread  # Recall after HEADLINE_EFFORT, of those also coded relevant.
    control: Spread
    training: Spread
    stop: Spread | None
    recall_at_stop: Spread | None

    @property
    def headline(self) -> Spread | None:
        return self.reading[RECALLS.index(HEADLINE_RECALL)]


class Results:
    recalls = RECALLS

    def __init__(self, study: Study) -> None:
        self.study, self.methods = study, methods_of(study.protocols, study.learners)
        self.efforts = [reading_for(effort, study.relevant, study.documents) for effort in EFFORTS]
        self.effort = self.efforts[EFFORTS.index(HEADLINE_EFFORT)]
        self._runs: dict[str, list[StudyRun]] = defaultdict(list)
        for run in study.runs.defer("order").order_by("seed"):
            self._runs[run.method].append(run)

    @property
    def seconds_left(self) -> list[float]:
        """The least and the most, by the estimate."""
        left = {key: self.study.repeats - len(self._runs[key]) for key in self.study.seconds}
        return [sum(ends[end] * left[key] for key, ends in self.study.seconds.items()) for end in (0, 1)]

    @cached_property
    def rows(self) -> list[Row]:
        return [self._row(each.key, each.label, not each.learner) for each in self.methods if self._runs[each.key]]

    @cached_property
    def sentence(self) -> str:
        reached = [(row.headline, row) for row in self.rows if row.headline]
        if not reached:
            return ""
        (least, best), *others = sorted(reached, key=lambda pair: pair[0].mean)
        said = [
            f"To reach {HEADLINE_RECALL:.0%} recall, {best.label} took the least reading:"
            f" {_whole(least.mean)} of {counted(self.study.documents, 'document')}."
        ]
        # The runner-up, the best baseline, and chance.
        baseline = next((row for _, row in others if row.baseline), None)
        named = [
            pair for place, pair in enumerate(others) if not place or pair[1] is baseline or pair[1].method == RANDOM
        ]
        said += [f"{row.label} took {_whole(reading.mean)}." for reading, row in named]
        if others and others[0][0].low <= least.high:
            said.append(f"{best.label} and {others[0][1].label} overlap, so neither is clearly ahead.")
        for row in self.rows:
            if row.method == KEYWORDS and not row.headline and row.recall_at_stop:
                said.append(f"The keywords find only {row.recall_at_stop.mean:.1%} of the relevant documents.")
        return " ".join(said)

    @cached_property
    def reach(self) -> int:
        """Where the chart ends. The baselines' long tails would squeeze all that matters into its left edge."""
        learned = [end.mean for row in self.rows if not row.baseline and (end := row.reading[-1])]
        return min(round(max(max(self.efforts), 1.25 * min(learned, default=0))), self.study.documents)

    def curves(self, reach: int) -> list[Curve]:
        """Each stops where its shortest repeat was last measured, but for keywords, which then find no more."""
        curves = []
        for style, method in enumerate(self.methods):
            if finds := self._finds(method.key):
                end = min(reach, min(max(each.max(initial=0), max(self.efforts)) for each in finds))
                end = reach if method.kind == KEYWORDS else end
                places = np.unique(np.r_[np.linspace(0, end, CURVE_POINTS).round(), self.effort].astype(int)).tolist()
                points = [(read, recall_after(read, finds, self.study.relevant)) for read in places]
                curves.append(Curve(method.label, style, points, baseline=not method.learner))
        return curves

    def chart(self, *, whole: bool = False) -> str:
        reach = self.study.documents if whole else self.reach
        panel = Panel("", self.curves(reach), reach, self.effort, f"Equal effort: {self.effort:,} read")
        return gain_chart([panel], axis="Documents read", description=f"Recall by documents read. {self.sentence}")

    def _finds(self, key: str, column: str = "finds") -> list[np.ndarray]:
        return [np.frombuffer(getattr(run, column), "<u4") for run in self._runs[key]]

    def _row(self, key: str, label: str, baseline: bool) -> Row:
        runs, finds, relevant = self._runs[key], self._finds(key), self.study.relevant
        stops = [(run.stop, each) for run, each in zip(runs, finds, strict=True) if run.stop is not None]
        at_stop = [recall_after(stop, [each], relevant).mean for stop, each in stops]
        return Row(
            method=key,
            label=label,
            baseline=baseline,
            repeats=len(runs),
            reading=[reading_to(recall, finds, relevant) for recall in RECALLS],
            recall=[recall_after(read, finds, relevant) for read in self.efforts],
            kept=recall_after(self.effort, self._finds(key, "kept"), relevant),
            control=spread_of([run.control for run in runs]),
            training=spread_of([run.training for run in runs]),
            stop=spread_of([stop for stop, _ in stops]) if stops else None,
            recall_at_stop=spread_of(at_stop) if stops else None,
        )


def _whole(mean: float) -> str:
    """A half goes up, as in the table."""
    return f"{int(mean + 0.5):,}"
