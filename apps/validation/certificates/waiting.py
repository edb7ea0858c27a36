"""Why the bound is not moving: a draw that is not coded holds up all that follow it, and closing freezes it."""

from django.utils import timezone

from apps.matters.core.rounding import counted
from apps.modeling.models import Review
from apps.queues.leases import ASKED, LEASED, assignments
from apps.queues.models import Queue, Skip
from apps.queues.side_queues import reserved
from apps.validation.certificates.terms import Terms, is_loading
from apps.validation.core.certificate import Draws
from apps.validation.core.evidence import Tally
from apps.validation.models import Draw


def waiting_for(review: Review, terms: Terms, tally: Tally) -> str:
    if is_loading(review):
        return "A load is running. Draws go on when it ends."
    if len(tally.draws) < len(tally.numbers) and (held_up := _held_up(review, tally.numbers[len(tally.draws)])):
        return held_up
    if tally.documents and not terms.complete:
        return "Until a supervisor says that the collection is complete, draws are few and give only an estimate."
    return ""


def overturned_since(review: Review, certificate: int, draws: Draws, position: int) -> str:
    """Of a closed review, whose figures were frozen with these draws at that place in the ledger."""
    recoded = review.field.codings.filter(changed__gt=position, value=True).values("number")
    drawn = Draw.objects.filter(certificate__review=review, certificate__number=certificate, pilot=False)
    turns = drawn.filter(turn__lte=len(draws), number__in=recoded).values_list("turn", flat=True)
    if not (count := sum(not draws.hit[turn - 1] for turn in turns)):
        return ""
    return (
        f"Since the review was closed, {counted(count, 'draw')} that the bound counts as not {review.sought} "
        f"{'has' if count == 1 else 'have'} been coded {review.sought}. Reopen it to see the bound that holds now."
    )


def _held_up(review: Review, number: int) -> str:
    """Nothing is said of a draw that is merely in someone's queue: that would tell which refill brought one."""
    now, last = timezone.now(), assignments(review).filter(number=number).first()
    if last and last.state == ASKED:
        return "The next draw waits for a supervisor's answer to a question."
    if last and last.state == LEASED and last.expires_at > now:
        return (
            "" if last.queue in Queue.values else "The next draw is held in a side queue, and counts once coded there."
        )
    if number in reserved(review):
        return "The next draw belongs to an open sample, and counts once coded there."
    if Skip.objects.filter(field=review.field_id, number=number, until__gt=now).exists():
        return (
            "The next draw was skipped, and nobody else has taken it. Another reviewer must open the queue, or skipped "
            "documents must be brought back. If nobody can open it, mark it so."
        )
    return "The next draw was given back, or its lease ran out. The next reviewer to ask gets it." if last else ""
