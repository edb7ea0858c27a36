"""What the parts of a recomputation share: the pack's ledger, and the figures and faults so far."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from operator import attrgetter

from pyroaring import AbstractBitMap, BitMap

from apps.reports.core.pack.tables import Pack, Review, Sampled, about
from apps.validation.core.drawing import sealed
from apps.validation.core.evidence import Drawn, Evidence
from apps.validation.core.intervals import Interval
from apps.validation.core.ledger import BLIND, READ, Judged, Made, Revision, Timeline, histories_of, judged_by

ENDS = ("low", "estimate", "high")


class Ledger:
    """One review's decisions, as they stood at any position and under any version of its request."""

    def __init__(self, pack: Pack, subject: str, field: int) -> None:
        self.subject, self.requests = subject, about(pack.requests, subject)
        self.vouchings = [(row.queue, row.ledger_position) for row in about(pack.vouchings, subject)]
        self.made = [each for each in pack.decisions if each.field == field]

    def until(self, position: int) -> list[Made]:
        return self.made[: bisect_right(self.made, position, key=attrgetter("position"))]

    def on(self, documents: Iterable[int], position: int) -> list[Made]:
        wanted = set(documents)
        return [each for each in self.until(position) if each.document in wanted]

    def timeline(self, version: int, vouchings: int) -> Timeline:
        revisions = [
            Revision(row.version, row.ledger_position, [True] * row.doubts_yes + [False] * row.doubts_no)
            for row in self.requests
            if row.version <= version and (row.doubts_yes or row.doubts_no)
        ]
        return Timeline(self.subject, revisions, self.vouchings[:vouchings])

    def evidence(self, position: int, version: int, vouchings: int, draws: Iterable[Drawn] = ()) -> Evidence:
        timeline, evidence = self.timeline(version, vouchings), Evidence()
        made = [each for each in self.until(position) if each.purpose != BLIND]
        read = {each.document for each in made if each.how == READ or each.queue in timeline.imports}
        histories = {
            number: [
                timeline.entry(
                    m.position, m.value, m.undoes, m.level, m.author, m.how, m.queue, m.request_version, m.queue
                )
                for m in history
            ]
            for number, history in histories_of(each for each in made if each.document in read).items()
        }
        evidence.add_draws(draws)
        evidence.advance(histories, position + len(timeline.vouched_at))
        return evidence

    def judged(self, position: int, version: int, vouchings: int) -> Judged:
        """An import that a supervisor vouched for counts as read."""
        judged = judged_by(self.until(position), self.timeline(version, vouchings))
        if not vouchings:
            return judged
        evidence = self.evidence(position, version, vouchings)
        vouched = evidence.vouched
        relevant = (judged.relevant - vouched) | (vouched & evidence.relevant)
        return Judged(judged.yes, judged.opened | vouched, judged.read | vouched, relevant)

    def blame(self, document: int, position: int) -> str:
        """Names the decisions that a statement about this document rests on."""
        made = [str(each.position) for each in self.on([document], position)][-6:]
        return f"decision{'s' * (len(made) > 1)} {', '.join(made)}" if made else "the ledger, which has nothing on it"


class Working:
    def __init__(self, pack: Pack) -> None:
        self.pack = pack
        self.figures: dict[tuple[str, str], float | None] = {}
        self.faults: list[str] = []
        self.done: Counter[str] = Counter()
        self.sealed: list[str] = []  # Whatever has draws that could not be made again, as its seed is still secret.
        self._ledgers: dict[str, Ledger] = {}
        self.sampled: dict[str, list[Sampled]] = defaultdict(list)
        for row in pack.sampled:
            self.sampled[row.subject].append(row)

    def review(self, subject: str) -> Review:
        return about(self.pack.reviews, subject)[0]

    def ledger(self, subject: str) -> Ledger:
        if subject not in self._ledgers:
            self._ledgers[subject] = Ledger(self.pack, subject, self.review(subject).field)
        return self._ledgers[subject]

    def put(self, subject: str, figures: Mapping[str, float | Interval | None]) -> None:
        for name, value in figures.items():
            if isinstance(value, tuple):
                self.put(subject, {f"{name} {end}": bound for end, bound in zip(ENDS, value, strict=True)})
            elif value is not None:
                self.figures[subject, name] = float(value)

    def seeds(self, subject: str) -> list[tuple[int, str | None]]:
        """Each with its first turn, and None while it is secret."""
        rows = about(self.pack.seeds, subject)
        if any(row.seed and sealed(row.seed) != row.sha256 for row in rows):
            self.faults.append(f"A seed of {subject} does not have the hash that is stated for it.")
        return [(row.first_turn, row.seed or None) for row in rows]

    def seed(self, subject: str) -> str:
        """Of a sample that has ended, and so must give it."""
        [(_, seed)] = self.seeds(subject)
        if seed is None:
            raise ValueError("its seed is missing")
        return seed

    def check_drawn(self, subject: str, drawn: Sequence[int]) -> None:
        stated = [row.document for row in self.sampled[subject]]
        self.done["redrawn"] += len(drawn)
        if stated != list(drawn):
            turn = next(n for n, (a, b) in enumerate(zip([*stated, -1], [*drawn, -2], strict=False), 1) if a != b)
            self.faults.append(f"Draw {turn} of {subject} is not what its seed draws from its frame.")

    def check_count(self, subject: str, name: str, stated: int, found: int) -> None:
        if stated != found:
            self.faults.append(f"The count “{name}” of {subject} is stated as {stated:,}, but the data give {found:,}.")

    def check_set(
        self, subject: str, name: str, stated: AbstractBitMap, found: AbstractBitMap, ledger: Ledger, position: int
    ) -> None:
        for number in (BitMap(stated) ^ BitMap(found))[:5]:
            said = f"Document {number} is{'' if number in stated else ' not'} among the “{name}” of {subject}"
            self.faults.append(f"{said}, which does not follow from {ledger.blame(number, position)}.")
