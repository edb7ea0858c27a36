"""Mixing draws into a review's queue, so that nothing marks them."""

from functools import cached_property
from itertools import islice

from pyroaring import BitMap

from apps.documents.bulk import insert_rows
from apps.matters.models import User
from apps.matters.writes import Write
from apps.modeling.models import Review
from apps.queues.leases import assignments
from apps.queues.mixers import Mixing, Source
from apps.queues.models import Queue
from apps.queues.refill import MAX_LEASES
from apps.validation.certificates.planning import Prepared, overdue_questions, prepared_for
from apps.validation.certificates.reading import rows_of
from apps.validation.certificates.terms import unopenable_in
from apps.validation.core.drawing import chance, draw, falls_within
from apps.validation.core.schedule import MOST_SHARE
from apps.validation.models import Decoy, Draw

COLUMNS = ["certificate_id", "turn", "number", "ledger_position", "vouchings", "frame", "pilot"]
CHANGES = f"SELECT certificate_changes FROM {Review._meta.db_table} WHERE id = %s"


def mixer(review: Review, user: User, queue: str) -> Mixing:
    prepared = prepared_for(review) if review.certify and queue == Queue.RANKED else None
    if prepared:
        return lambda write, source, busy: Dealer(write, review, user, prepared, source, busy)
    # In the queue of documents without text, a draw comes up in its own turn like any other.
    unopenable = unopenable_in(review)

    def passing_over(source: Source, unavailable: BitMap, count: int) -> list[int]:
        unavailable |= unopenable
        return source(unavailable, count)

    return lambda write, source, busy: lambda unavailable, count: passing_over(source, unavailable, count)


class Dealer:
    """The source of one refill, under the lock. Each place goes by chance to a draw, a decoy or a ranked document."""

    def __init__(
        self, write: Write, review: Review, user: User, prepared: Prepared, source: Source, busy: BitMap
    ) -> None:
        self.write, self.review, self.user, self.prepared, self.source = write, review, user, prepared, source
        with prepared.reader.at(write.counters.ledger) as evidence:
            self.evidence = evidence  # Nothing can change it while the matter is locked.
        self.busy = busy | prepared.unopenable  # It grows with what is dealt.
        self.turn, self.rolls = len(evidence.draws), 0
        self.pilot = prepared.pilot and (not evidence.draws or evidence.draws[-1].pilot)
        self.valued: BitMap | None = None
        self.made: list[tuple[int, ...]] = []

    def __call__(self, unavailable: BitMap, count: int) -> list[int]:
        first = self.valued is None
        if self.valued is None:  # What the queue takes for coded. Some has only a bulk or an imported value.
            self.valued = unavailable - self.busy
        self.busy |= unavailable - self.valued
        unavailable |= self.busy
        ranked, returned = self.source(unavailable, count), self._returned()[:count] if first else []
        self.busy.update(returned)
        share, places = self.prepared.share, min(count, len(ranked) + len(returned))
        dry = len(ranked) < count and self._only_draws_can_finish(ranked)
        if dry:
            share, places, self.pilot = MOST_SHARE, count, False
        given = dict(zip(sorted(range(places), key=lambda _: self._roll()), returned, strict=False)) if returned else {}

        dealt, following = [], (number for number in ranked if number not in self.busy)
        for place in range(places):
            number = given[place] if place in given else self._by_chance(share)
            if number is None:
                number = next(following, None)
            if number is None and dry:
                number = self._draw()
            if number is not None:
                dealt.append(number)
                self.busy.add(number)
                unavailable.discard(number)
        if self.made:
            insert_rows(Draw, COLUMNS, self.made)
            self.made = []
        return dealt

    @cached_property
    def frame(self) -> BitMap:
        return self.evidence.frame(self.prepared.scope)

    @cached_property
    def may_draw(self) -> bool:
        """Whether the plan still stands, now that the lock is held."""
        changes = rows_of(CHANGES, [self.review.pk])[0][0]
        return (changes, self.write.counters.documents) == (self.prepared.changes, self.prepared.documents)

    def _by_chance(self, share: float) -> int | None:
        roll = self._roll()
        if falls_within(roll, share):
            return self._draw()
        return self._decoy() if falls_within(roll, 2 * share) else None

    def _draw(self) -> int | None:
        """The earliest that is free. A new one that somebody already holds stays with them, and another is made."""
        if free := self.evidence.waiting - self.busy:
            return min(free, key=self.evidence.turns.__getitem__)
        prepared = self.prepared
        while self.may_draw and not self.frame.issubset(self.busy):
            self.turn += 1
            number = draw(prepared.seed, self.turn, self.frame)
            moment = (self.write.counters.ledger, len(prepared.reader.vouched_at))
            self.made.append((prepared.certificate, self.turn, number, *moment, len(self.frame), self.pilot))
            self.frame.remove(number)
            if number not in self.busy:
                return number
        return None

    def _decoy(self) -> int | None:
        """Taken from the frame as a draw is, and kept only if it is of a kind that would otherwise give a draw away."""
        if not self.frame:
            return None
        number = self.frame[self._roll() % len(self.frame)]
        if number in self.busy or not (number in (self.valued or ()) or number in self.prepared.conspicuous):
            return None
        Decoy.objects.bulk_create(
            [Decoy(certificate_id=self.prepared.certificate, number=number)], ignore_conflicts=True
        )
        self.prepared.decoys.add(number)
        return number

    def _returned(self) -> list[int]:
        """Draws that were skipped, given back or left to expire. Decoys return too, or that would tell them apart."""
        evidence, prepared = self.evidence, self.prepared
        free = (evidence.waiting | (prepared.decoys - evidence.coded)) - self.busy
        earliest = sorted(free, key=lambda number: evidence.turns.get(number, self.turn))[: 2 * MAX_LEASES]
        dealt = (
            set(assignments(self.review).filter(number__in=earliest).values_list("number", flat=True)) if free else ()
        )
        returned = [number for number in earliest if number in dealt]
        if prepared.questions_overdue:  # All of them, or an open question beside a document would mark it as a draw.
            overdue = overdue_questions(self.review).exclude(holder=self.user).values_list("number", flat=True)
            returned += islice((BitMap(overdue) & prepared.scope) - prepared.unopenable, MAX_LEASES)
        return returned

    def _only_draws_can_finish(self, ranked: list[int]) -> bool:
        """The ranking has run out short of the target, as when the rest was coded in bulk."""
        if not self.prepared.unfinished:
            return False
        free = (self.frame | self.evidence.waiting) - self.busy - BitMap(ranked)
        return bool(free) and not free - (self.valued or BitMap()) - self.prepared.unranked

    def _roll(self) -> int:
        self.rolls += 1
        # By the review's state and not the audit log's length, so that a restored matter deals the same documents.
        state = f"{self.write.counters.ledger}:{self.turn}:{len(self.busy)}"
        return chance(self.prepared.seed, f"place:{state}:{self.rolls}")
