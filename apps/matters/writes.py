"""The one way to change a matter: under its lock, in one transaction, with audit entries."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from apps.matters import audit
from apps.matters.models import Counters, Matter, User
from apps.matters.recurring import recurring


@dataclass
class Write:
    matter: Matter
    actor: User | None
    counters: Counters

    def audit(self, event: str, **details: Any) -> None:
        audit.append(self.counters, self.actor, event, details)


@contextmanager
def writing(matter: Matter, actor: User | None) -> Iterator[Write]:
    """Do not nest this: pass the `Write` on instead. Keep it short, since reviewers wait for the same lock."""
    with transaction.atomic():
        if not (locked := _locked(matter.pk)):
            raise Counters.DoesNotExist
        counters = locked[0]
        before = counters.audit, counters.audit_hash
        yield Write(matter, actor, counters)
        after = counters.audit, counters.audit_hash
        if after != before:
            counters.save(force_update=True)
            transaction.on_commit(lambda: audit.keep_head(matter, before, after, counters.ledger), robust=True)


def counters_now(matter: Matter) -> Counters:
    """Without the lock. A page may ask a dozen times."""
    if not (found := _counters(matter.pk)):
        raise Counters.DoesNotExist
    return found[0]


@recurring
def _counters(matter: int) -> QuerySet[Counters]:
    return Counters.objects.filter(pk=matter)


@recurring
def _locked(matter: int) -> QuerySet[Counters]:
    return Counters.objects.select_for_update().filter(pk=matter)
