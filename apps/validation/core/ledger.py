"""What the decisions on one yes/no field came to at a place in the ledger, from plain rows."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from enum import StrEnum
from operator import attrgetter
from typing import NamedTuple

from pyroaring import AbstractBitMap, BitMap

from apps.validation.core.evidence import NEVER, Entry

READ, IMPORTED, BLIND = "read", "imported", "blind"
rank = attrgetter("level", "position")


class Made(NamedTuple):
    """A row of the ledger."""

    position: int
    field: int
    document: int
    value: bool | None
    undoes: int | None
    level: int
    how: str
    purpose: str
    author: int | None
    queue: str
    request_version: int | None


class Revision(NamedTuple):
    """A change in the meaning of a request."""

    version: int
    position: int
    doubts: Collection[bool]


class Source(StrEnum):
    """Where a sampled document's answer came from."""

    BLIND = "blind"
    EARLIER = "earlier"  # It had been read before the draw.
    ELSEWHERE = "elsewhere"  # It was read after the draw, but not in the sample's queue.
    UNOPENED = "unopened"
    SET_ASIDE = "set_aside"


class Judged(NamedTuple):
    yes: BitMap  # By the value in force, however it was made.
    opened: BitMap  # It has a value, and a person has had it before them.
    read: BitMap  # And no change of the request has put that value in doubt.
    relevant: BitMap  # Of those, by the last word of a reader.


class Timeline:
    """A review's revisions and vouchings, which say what a decision counts for, and from which moment."""

    def __init__(self, queue: str, revisions: Sequence[Revision], vouchings: Sequence[tuple[str, int]]) -> None:
        """Each vouching is the name of an import and a ledger position."""
        self.queue, self.revisions = queue, revisions
        self.vouched_at = [position for _, position in vouchings]
        self.imports = {name: position + count for count, (name, position) in enumerate(vouchings, 1)}

    def entry(
        self,
        position: int,
        value: bool | None,
        undoes: int | None,
        level: int,
        author: int | None,
        how: str,
        queue: str,
        version_seen: int | None,
        import_name: str,
    ) -> Entry:
        moment = self.moment(position)
        read_from = moment if how == READ else NEVER
        if how == IMPORTED:
            read_from = max(moment, self.imports.get(import_name, NEVER))
        doubted = bool(self.revisions) and self.doubts(value, position, queue, version_seen)
        return Entry(moment, value, undoes and self.moment(undoes), level, author, read_from, doubted)

    def doubts(self, value: bool | None, position: int, queue: str, version_seen: int | None) -> bool:
        # A decision that arrives after a revision may still have been made with the earlier text on screen.
        return any(
            value in doubts
            and (position <= before or (queue.partition("/")[0] == self.queue and (version_seen or version) < version))
            for version, before, doubts in self.revisions
        )

    def moment(self, position: int) -> int:
        return position + bisect_left(self.vouched_at, position)


def histories_of(made: Iterable[Made]) -> dict[int, list[Made]]:
    """By document, in the order given."""
    histories = defaultdict(list)
    for each in made:
        histories[each.document].append(each)
    return dict(histories)


def standing(made: Sequence[Made]) -> list[Made]:
    """Without undos and what they took back."""
    undone = {each.undoes for each in made}
    return [each for each in made if each.undoes is None and each.position not in undone]


def readings(made: Sequence[Made], after: int = 0) -> list[Made]:
    """The calls that a reader made and did not take back, other than blind ones."""
    return [
        each
        for each in standing(made)
        if each.how == READ and each.purpose != BLIND and each.value is not None and each.position > after
    ]


def judged_by(made: Iterable[Made], timeline: Timeline) -> Judged:
    """What the site keeps up to date as decisions come, worked out afresh from all of them."""
    judged = Judged(BitMap(), BitMap(), BitMap(), BitMap())
    revised = max((revision.position for revision in timeline.revisions), default=0)
    for number, history in histories_of(standing([each for each in made if each.purpose != BLIND])).items():
        winner = max(history, key=rank)
        if winner.value is None:
            continue
        if winner.value:
            judged.yes.add(number)
        # A bulk or imported value must not pass off a reading under an earlier request as one under this.
        if winner.how != READ and next((each.position for each in history if each.how == READ), 0) <= revised:
            continue
        judged.opened.add(number)
        if not timeline.doubts(winner.value, winner.position, winner.queue, winner.request_version):
            judged.read.add(number)
            if (winner if winner.how == READ else max(readings(history), key=rank, default=winner)).value:
                judged.relevant.add(number)
    return judged


def sample_answers(
    made: Sequence[Made],
    in_force: Mapping[int, bool],
    *,
    queue: str,
    drawn_at: int,
    read_before: AbstractBitMap,
    relevant_before: AbstractBitMap,
) -> dict[int, tuple[bool, Source]]:
    """For the drawn documents that have been read, which `in_force` lists. Only its own reader can change an answer.

    A second look is likelier for a document coded relevant, so to follow overturns would bias the result.
    """
    answers = {
        number: (number in relevant_before, Source.EARLIER) if number in read_before else (value, Source.ELSEWHERE)
        for number, value in in_force.items()
    }
    for number, history in histories_of(readings(made, drawn_at)).items():
        blind = [each for each in history if each.queue == queue]
        if number in in_force and (blind or number not in read_before):
            first = (blind or history)[0]
            own = [each for each in history if (each.author, each.queue) == (first.author, first.queue)]
            answers[number] = bool(own[-1].value), Source.BLIND if blind else Source.ELSEWHERE
    return answers
