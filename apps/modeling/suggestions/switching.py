"""Giving a field a suggestion model, and sending those that are behind to the training worker."""

import secrets
from datetime import timedelta
from functools import partial

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from apps.coding.models import Field
from apps.matters.errors import Refusal
from apps.matters.models import Matter, User
from apps.matters.workers import send_task
from apps.matters.writes import writing
from apps.modeling.scheduling import call_for_rounds
from apps.modeling.suggestions.models import Suggester

TASK = "apps.modeling.tasks.suggest"
RESEND_AFTER = timedelta(seconds=30)


def active_suggesters(matter: Matter | None = None) -> QuerySet[Suggester]:
    active = Suggester.objects.filter(active=True, field__retired=False).select_related("field__matter")
    return active.filter(field__matter=matter) if matter else active


def set_suggesting(field: Field, *, active: bool, empty_is_no: bool | None = None, actor: User | None) -> None:
    if field.kind == Field.Kind.TEXT or (field.retired and active):
        raise Refusal(f"{field} cannot have suggestions: they are for yes/no fields and choices that are in use.")
    with writing(field.matter, actor) as write:
        fresh = {"seed": secrets.randbits(31), "active": False}
        suggester, _ = Suggester.objects.get_or_create(field=field, defaults=fresh)
        wanted = {"active": active, "empty_is_no": suggester.empty_is_no if empty_is_no is None else empty_is_no}
        if not Suggester.objects.filter(pk=field.pk).exclude(**wanted).update(**wanted, due_at=timezone.now()):
            return
        write.audit("suggestions.set", field=field.name, seed=suggester.seed, **wanted)
        if active:
            transaction.on_commit(partial(send_task, TASK, field.pk))
        else:
            call_for_rounds(field.matter.reviews.all())  # They may have had its predictions as features.


def send_those_behind() -> None:
    """The sweeper finds them, so a reviewer's save does no work for suggestions."""
    due = active_suggesters().filter(due_at__lte=timezone.now())
    for suggester in due.filter(field__matter__away=False):
        from apps.modeling.suggestions.training import is_behind  # Slow to import, and most sites never need it.

        if is_behind(suggester) and due.filter(pk=suggester.pk).update(due_at=timezone.now() + RESEND_AFTER):
            send_task(TASK, suggester.pk)
