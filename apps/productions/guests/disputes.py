"""A guest's objections to relevance decisions. Each goes to adjudication, whose ruling trains as any decision does."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from django.db.models import QuerySet
from django.template.loader import render_to_string

from apps.coding.models import Coding, Level
from apps.documents.bulk import rows_having
from apps.documents.core.content import storable
from apps.matters.errors import Conflict, Refusal
from apps.matters.writes import writing
from apps.modeling.models import Review
from apps.productions.guests.showing import Shelf
from apps.productions.models import Dispute, Release
from apps.validation.audits.adjudication import adjudicate

LONGEST_REASON = 4000
QUEUE = "Disputed decisions"


@dataclass(frozen=True)
class Outcome:
    """It names no adjudicator."""

    dispute: Dispute
    relevant: bool | None = None
    ruled_at: datetime | None = None

    @property
    def state(self) -> str:
        if self.relevant is None:
            return "waiting"
        return "upheld" if self.relevant == self.dispute.released.relevant else "changed"


def dispute_decision(shelf: Shelf, place: int, *, reason: str) -> Outcome:
    access, review, row = shelf.access, shelf.release.review, shelf.row(place)
    if not access.is_guest:
        raise Refusal("Only a guest can dispute a decision.")
    if not (reason := storable(reason).replace("\r\n", "\n").strip()):
        raise Refusal("Say why you dispute this decision.")
    if len(reason) > LONGEST_REASON:
        raise Refusal(f"A reason has at most {LONGEST_REASON:,} characters, and this has {len(reason):,}.")
    with writing(access.matter, access.user) as write:
        if row.disputes.filter(guest=access.user).exists():
            raise Conflict("You have disputed this decision already.")
        queue = adjudicate(write, review, [row.number], name=_queue_name(review, row.number))
        record = {"queue": queue, "ledger_position": write.counters.ledger}
        dispute = row.disputes.create(guest=access.user, reason=reason, **record)
        write.audit("release.disputed", release=shelf.release.number, place=place, number=row.number, queue=queue.key)
    return Outcome(dispute)


def disputes_of(release: Release) -> QuerySet[Dispute]:
    disputes = Dispute.objects.filter(released__release=release).select_related("released__release", "guest", "queue")
    return disputes.defer("released__text", "queue__drawn")


def own_outcomes(shelf: Shelf) -> list[Outcome]:
    """Of the documents that they can still see."""
    own = disputes_of(shelf.release).filter(guest=shelf.access.user)
    return outcomes_of(shelf.release, [each for each in own if each.released.place in shelf.places])


def outcomes_of(release: Release, disputes: Iterable[Dispute]) -> list[Outcome]:
    listed, outcomes = list(disputes), []
    ruled = Coding.objects.filter(field=release.review.field_id, decision__level=Level.ADJUDICATION)
    numbers = {each.released.number for each in listed}
    rows = rows_having(ruled, "number", numbers, "decision__position", "value", "decision__made_at")
    rulings = {number: rest for number, *rest in rows}
    for dispute in listed:
        position, *ruling = rulings.get(dispute.released.number, [0])
        outcomes.append(Outcome(dispute, *ruling) if position > dispute.ledger_position else Outcome(dispute))
    return outcomes


def remarks(review: Review, number: int) -> str:
    """For the adjudicator's screen."""
    disputes = Dispute.objects.filter(released__release__review=review, released__number=number)
    return render_to_string("guests/remarks.html", {"disputes": disputes.select_related("guest")})


def _queue_name(review: Review, number: int) -> str:
    """A queue takes any ruling made since it opened as its answer, so a document ruled on since needs a new one."""
    queues = review.side_queues.filter(name__startswith=QUEUE, level=Level.ADJUDICATION).defer("drawn")
    if not (latest := queues.last()):
        return QUEUE
    ruled = review.field.decisions.filter(number=number, level=Level.ADJUDICATION, position__gt=latest.ledger_position)
    return f"{QUEUE} {queues.count() + 1}" if ruled.exists() else latest.name
