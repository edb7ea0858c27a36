"""What a supervisor decides about a certificate."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db.models import QuerySet

from apps.coding import importing
from apps.documents.models import Document
from apps.matters.errors import Conflict, Refusal
from apps.matters.models import Job, User
from apps.matters.writes import Write, writing
from apps.modeling.models import Review
from apps.modeling.reviews import check_goal
from apps.validation.certificates.beginning import note_change
from apps.validation.certificates.terms import is_loading, terms_of


def change_settings(
    review: Review,
    *,
    certify: bool | None = None,
    target: float | None = None,
    confidence: float | None = None,
    complete: bool | None = None,
    actor: User,
) -> None:
    """None leaves one as it is. Switching off only stops the draws: switching on again goes on with the same ones."""
    with _changing(review, actor) as write:
        if certify and review.has_stages:
            raise Conflict("Only a CAL review has random draws in its queue. This one is validated by an elusion test.")
        terms = terms_of(review)
        goal = {
            "target": review.target if target is None else target,
            "confidence": review.confidence if confidence is None else confidence,
        }
        check_goal(**goal)
        if goal != {"target": review.target, "confidence": review.confidence} and (current := terms.certificate):
            if current.draws.exists():
                raise Conflict("Draws have begun, so the target and confidence can no longer be changed.")
            review.certificates.filter(pk=current.pk).update(**goal)
        if complete and not terms.complete:
            if is_loading(review):
                raise Conflict("A load is running. Say that the collection is complete once it has ended.")
            if not terms.scope:
                raise Refusal("No document is in scope yet, so the collection cannot be complete.")
            review.complete_below = write.counters.documents
        elif complete is False:
            review.complete_below = 0
        settings = goal | {"certify": review.certify if certify is None else certify}
        settings["complete_below"] = review.complete_below
        vars(review).update(settings)
        review.save(update_fields=list(settings))
        write.audit("certificate.set", review=review.pk, **settings)


def imports_of(review: Review) -> QuerySet[Job]:
    return review.matter.jobs.filter(kind=importing.KIND).select_related("created_by").order_by("pk")


def vouch(review: Review, *, job: int, statement: str, actor: User) -> None:
    """From now on the import's documents count as read. It cannot be taken back, since later frames rest on it."""
    with _changing(review, actor) as write:
        if not (imported := imports_of(review).filter(pk=job).first()):
            raise Refusal(f"This matter has no import of decisions numbered {job}.")
        if imported.is_active:
            raise Conflict("That import is still running.")
        if review.vouchings.filter(job=imported).exists():
            raise Conflict("That import has been vouched for already.")
        decisions = review.field.decisions.filter(queue=importing.IMPORTED.queue, key__startswith=f"{job}:")
        if not (count := decisions.count()):
            raise Refusal(f"That import brought in no decision on {review.field}.")
        record = {"statement": statement, "ledger_position": write.counters.ledger}
        review.vouchings.create(job=imported, created_by=actor, **record)
        write.audit("import.vouched", review=review.pk, job=job, decisions=count, **record)


def mark_unopenable(review: Review, document: Document, *, reason: str, actor: User) -> None:
    """The review's own queues stop serving it. If it is ever drawn, it counts as a miss unless someone reads it."""
    with _changing(review, actor) as write:
        marked = {"reason": reason, "created_by": actor}
        if review.unopenable.get_or_create(number=document.number, defaults=marked)[1]:
            write.audit("document.unopenable", review=review.pk, document=document.identifier, reason=reason)


def unmark_unopenable(review: Review, document: Document, *, actor: User) -> None:
    with _changing(review, actor) as write:
        if review.unopenable.filter(number=document.number).delete()[0]:
            write.audit("document.openable", review=review.pk, document=document.identifier)


@contextmanager
def _changing(review: Review, actor: User) -> Iterator[Write]:
    with writing(review.matter, actor) as write:
        review.refresh_from_db()
        if review.closed_at:
            raise Conflict("This review is closed. Reopen it first.")
        yield write
        note_change(review)
