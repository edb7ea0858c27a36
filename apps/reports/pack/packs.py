"""Asking for a pack, handing it over, and holding it against the audit log."""

import zipfile
from collections.abc import Collection, Iterator
from io import BytesIO
from typing import IO

from django.db.models import QuerySet
from django.http import FileResponse
from django.shortcuts import get_object_or_404

from apps.coding.blindness import blind_to
from apps.documents.core.disk import is_intact
from apps.matters.errors import Conflict, Refusal
from apps.matters.jobs import create_job, is_adding_documents
from apps.matters.models import Matter, User
from apps.matters.writes import writing
from apps.modeling.models import Review
from apps.productions.privilege.claims import privilege_fields
from apps.reports.core.pack.material import REPORT, WorkProduct
from apps.reports.pack.models import DisclosurePack

JOB, MADE = "disclosure-pack", "pack.made"


def packs_of(matter: Matter) -> QuerySet[DisclosurePack]:
    return DisclosurePack.objects.filter(matter=matter).select_related("matter", "job", "created_by")


def access_pack(matter: Matter, number: int) -> DisclosurePack:
    return get_object_or_404(packs_of(matter), number=number)


def disclosable(matter: Matter) -> list[Review]:
    """The decisions of a review for privilege never go into a pack."""
    of_privilege = {field.pk for field in privilege_fields(matter).deciding}
    return [review for review in matter.reviews.all() if review.field_id not in of_privilege]


def request_pack(
    matter: Matter,
    *,
    include: Collection[str] = (),
    leave_out: Collection[int] = (),
    actor: User | None,
    send: bool = True,
) -> DisclosurePack:
    """`include` has kinds of work product, and `leave_out` the ids of reviews."""
    if unknown := sorted(set(include) - set(WorkProduct)):
        raise Refusal(f"{unknown[0][:40]!r} is no kind of work product. They are: {', '.join(WorkProduct)}.")
    places = {pk: place for place, pk in enumerate(matter.reviews.values_list("pk", flat=True), 1)}
    if strangers := sorted(set(leave_out) - set(places)):
        raise Refusal(f"This matter has no review with the id {strangers[0]}.")
    refuse_while_loading(matter)
    choices = {"included": [kind.value for kind in WorkProduct if kind in include]}
    left_out = sorted({places[pk] for pk in leave_out})
    with writing(matter, actor) as write:
        number = packs_of(matter).count() + 1
        job = create_job(write, JOB, title=f"Disclosure pack {number}", arguments={}, send=send)
        write.audit("pack.requested", pack=number, left_out=left_out, **choices)
        return DisclosurePack.objects.create(
            matter=matter, number=number, job=job, created_by=actor, left_out=left_out, **choices
        )


def refuse_while_loading(matter: Matter) -> None:
    if is_adding_documents(matter):
        raise Conflict("A load is running, so the collection is changing. Make the pack after it.")


def hand_over(pack: DisclosurePack, *, report_only: bool = False, actor: User | None) -> IO[bytes]:
    if not pack.sha256:
        raise Conflict(f"{pack} has not been made.")
    if actor and blind_to(pack.matter, actor):
        raise Conflict("A pack holds decisions, and you have documents to code blind. Finish those first.")
    if not is_intact(pack.path, pack.sha256):
        raise Conflict(f"The file of {str(pack).lower()} is missing or was altered. Make another.")
    with writing(pack.matter, actor) as write:
        write.audit("pack.downloaded", pack=pack.number, report_only=report_only)
    if not report_only:
        return pack.path.open("rb")
    with zipfile.ZipFile(pack.path) as archive:
        return BytesIO(archive.read(REPORT))


def download(pack: DisclosurePack, *, report_only: bool, actor: User) -> FileResponse:
    name = f"disclosure-report-{pack.number}.pdf" if report_only else f"disclosure-pack-{pack.number}.zip"
    return FileResponse(hand_over(pack, report_only=report_only, actor=actor), as_attachment=True, filename=name)


def pack_faults(matter: Matter) -> Iterator[str]:
    # The log is read first, and last, so that a pack made meanwhile cannot look like a fault.
    entries = matter.audit_entries.filter(event=MADE)
    owed = {entry.details["pack"] for entry in entries.all()}
    packs = list(packs_of(matter).exclude(sha256=""))
    audited = [entry.details for entry in entries.all()]
    for pack in packs:
        if pack.record not in audited:
            yield f"{pack} does not match the audit log."
        elif not is_intact(pack.path, pack.sha256):
            yield f"The file of {str(pack).lower()} is missing or was altered."
    for number in sorted(owed - {pack.number for pack in packs}):
        yield f"Pack {number} is in the audit log, but its record is gone."
