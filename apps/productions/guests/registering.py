"""How releases reach the earlier apps."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from django.db import transaction

from apps.documents.signals import documents_withdrawn
from apps.matters.jobs import register_job
from apps.matters.models import User
from apps.matters.signals import member_removed
from apps.matters.writes import Write
from apps.productions.guests.releases import withdraw_from_releases
from apps.queues.remarks import register_remarks

HERE = "apps.productions.guests"


def register() -> None:
    register_job("release", f"{HERE}.releasing.run_release")
    register_remarks(f"{HERE}.disputes.remarks")
    documents_withdrawn.connect(_withdraw)
    member_removed.connect(_forget_guest)


def _withdraw(write: Write, numbers: Sequence[int], **_: Any) -> None:
    withdraw_from_releases(write, numbers, why="withdrawn from the matter")
    for release in write.matter.releases.all():  # A word can be guessed from its hash.
        transaction.on_commit(partial(release.sieve_path.unlink, missing_ok=True))


def _forget_guest(write: Write, user: User, **_: Any) -> None:
    """Or a guest who was removed would find the old releases on being invited again."""
    for release in write.matter.releases.filter(guests=user):
        release.guests.remove(user)
