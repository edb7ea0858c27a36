"""A volume's life: it is begun and built, staged for checking, and then finalised or discarded."""

import shutil
from datetime import date
from uuid import uuid4
from zoneinfo import ZoneInfo

from django.utils import timezone
from pyroaring import BitMap

from apps.coding.models import Coding
from apps.documents.core.content import storable
from apps.documents.models import Document
from apps.documents.sets import store_set
from apps.matters.errors import Conflict, Refusal
from apps.matters.jobs import create_job
from apps.matters.models import Counters, Matter, User
from apps.matters.progress import Progress, silent
from apps.matters.writes import Write, writing
from apps.productions.checks.barred import barred
from apps.productions.checks.checking import Blocked, check
from apps.productions.checks.overriding import record_override
from apps.productions.core.bates import series_of
from apps.productions.core.findings import Finding
from apps.productions.core.outgoing import Form, Outgoing
from apps.productions.core.specification import Specification
from apps.productions.models import Markup, Volume
from apps.productions.privilege.claims import claims_in
from apps.productions.privilege.screen import screen_state
from apps.productions.volumes.changes import refuse_if_changed
from apps.productions.volumes.checking import file_faults
from apps.productions.volumes.choosing import Choice, choose
from apps.productions.volumes.numbering import numbering_for, return_numbers
from apps.productions.volumes.records import STANDING
from apps.productions.volumes.registering import JOB
from apps.productions.volumes.specifications import column_fields, legend_field

TRIES = 5


def stage_volume(
    matter: Matter,
    *,
    query: str,
    prefix: str,
    specification: Specification | None = None,
    padding: int | None = None,
    start: int | None = None,
    override: str = "",
    actor: User | None,
    send: bool = True,
    subject: str = "",
    request: str = "",
    progress: Progress = silent,
) -> Volume:
    """Chooses and checks its documents, and starts `volume.job`, at whose end it is staged.

    Raises Blocked if the check finds anything that has not been overridden for `subject`, unless `override` gives a
    reason. The check is slow, so pages call this from a job. With `send=False` the caller runs the volume's job.
    """
    agreed, subject = specification or Specification(), subject or f"volume:{uuid4().hex}"
    legend_field(matter, agreed)
    column_fields(matter, agreed)
    numbering_for(matter, prefix, padding, start)
    for _ in range(TRIES):
        # Read first, so that whatever changes during the check counts as changed since.
        seen = Counters.objects.get(pk=matter.pk)
        known = _standing(matter)
        choice = choose(matter, query, agreed)
        _refuse_if_empty(choice)
        findings = _to_override(matter, choice.outgoing, subject, override, progress)
        with writing(matter, actor) as write:
            if _standing(matter) != known:  # Another volume may have taken some of these documents, or let some go.
                continue
            prefix, width = numbering_for(matter, prefix, padding, start)
            volume = Volume(
                matter=matter,
                name=_next_name(matter),
                query=storable(query),
                specification=agreed.to_json() | {"time_zone": agreed.time_zone or matter.time_zone},
                prefix=prefix,
                padding=width,
                start=start,
                ledger_position=seen.ledger,
                audit_position=seen.audit,
                subject=subject,
                request=request,
                created_by=actor,
                **{f"{form}_id": store_set(matter, getattr(choice.outgoing, form)) for form in Form},
            )
            _begin(write, volume, choice, send=send)
            if findings:
                record_override(write, findings, override, subject=subject)
            return volume
    raise Conflict("Other volumes kept being begun or discarded meanwhile. Try again.")


def finalise_volume(
    volume: Volume,
    *,
    recipient: str,
    produced_on: date | None = None,
    override: str = "",
    actor: User | None,
    progress: Progress = silent,
) -> None:
    """From now on it cannot change. Raises Changed, or Blocked. It checks again, so pages call it from a job."""
    matter, recipient = volume.matter, recipient.strip()
    refuse_bad_recipient(recipient)
    for _ in range(TRIES):
        seen, held = Counters.objects.get(pk=matter.pk), _held_back(volume)
        _refuse_unless_staged(volume)
        refuse_if_changed(volume)
        findings = _to_override(matter, volume.outgoing, volume.subject, override, progress)
        progress("Checking the files", 0)
        if fault := next(file_faults(volume), None):
            raise Conflict(f"{fault} Discard the volume and stage it again.")
        with writing(matter, actor) as write:
            _refuse_unless_staged(volume)
            if write.counters.audit != seen.audit and (_touched(volume, write, seen) or _held_back(volume) != held):
                continue
            if findings:
                record_override(write, findings, override, subject=volume.subject)
            volume.state, volume.recipient = Volume.State.FINAL, recipient
            volume.produced_on = produced_on or timezone.localdate(timezone=ZoneInfo(matter.time_zone))
            volume.save(update_fields=["state", "recipient", "produced_on"])
            write.audit(
                "volume.finalised",
                volume=volume.name,
                bates=volume.bates_range,
                manifest=volume.manifest_sha256,
                recipient=recipient,
                date=volume.produced_on,
            )
            return
    raise Conflict("Privilege calls or documents kept changing while the volume was checked. Try again.")


def discard_volume(volume: Volume, *, actor: User | None) -> None:
    """Its documents can be produced again. Its numbers return if none of it left and none follow them."""
    with writing(volume.matter, actor) as write:
        volume.refresh_from_db()
        if volume.state == Volume.State.FINAL:
            raise Conflict(f"{volume} is final, and cannot be discarded. Claw back what should not have gone out.")
        if volume.state == Volume.State.DISCARDED:
            raise Conflict(f"{volume} has been discarded already.")
        volume.state, volume.request = Volume.State.DISCARDED, ""
        volume.save(update_fields=["state", "request"])
        if not volume.left_at:
            volume.documents.all().delete()
        write.audit("volume.discarded", volume=volume.name, bates=volume.bates_range, had_left=bool(volume.left_at))
        return_numbers(write, series_of(volume.prefix))
    volume.refresh_from_db()
    shutil.rmtree(volume.folder, ignore_errors=True)


def refuse_bad_recipient(recipient: str) -> None:
    if not 0 < len(recipient.strip()) <= 200 or not recipient.isprintable():
        raise Refusal("Name the recipient, in up to 200 characters.")


def _begin(write: Write, volume: Volume, choice: Choice, *, send: bool) -> None:
    title, arguments = f"Production volume {volume}", {"volume": volume.uuid.hex}
    volume.job = create_job(write, JOB, title=title, arguments=arguments, send=send)
    volume.save()
    write.audit(
        "volume.begun",
        volume=volume.name,
        query=volume.query,
        prefix=volume.prefix,
        specification=volume.specification,
        documents={form.value: len(getattr(choice.outgoing, form)) for form in Form},
        produced_before=len(choice.before),
        released=len(choice.released),
        caveats=choice.caveats,
    )


def _standing(matter: Matter) -> list[int]:
    return list(matter.volumes.filter(state__in=STANDING).values_list("pk", flat=True))


def _next_name(matter: Matter) -> str:
    names = matter.volumes.exclude(state=Volume.State.DISCARDED, left_at=None).values_list("name", flat=True)
    return f"VOL{max((int(name[3:]) for name in names if name[3:].isdecimal()), default=0) + 1:03}"


def _refuse_if_empty(choice: Choice) -> None:
    if choice.outgoing.documents:
        return
    if not choice.found:
        raise Refusal(" ".join(["The search finds no documents.", *choice.caveats]))
    if choice.before:
        had = f"There is nothing new to produce: other volumes have {len(choice.before):,} of these documents."
        raise Refusal(" ".join([had, *(f"{volume} is not final yet." for volume in choice.unfinished)]))
    raise Refusal("All that the search finds is withheld or set aside, so there is nothing to produce.")


def _refuse_unless_staged(volume: Volume) -> None:
    volume.refresh_from_db()
    if volume.state != Volume.State.STAGED:
        raise Conflict(f"Only a staged volume can be finalised, and {volume} is {volume.state}.")
    if volume.blocked_by:
        raise Conflict(f"{volume} cannot be finalised: {volume.blocked_by}")


def _to_override(matter: Matter, outgoing: Outgoing, subject: str, reason: str, progress: Progress) -> list[Finding]:
    findings = check(matter, outgoing, subject=subject, progress=progress)
    if findings and not (reason and all(finding.overridable for finding in findings)):
        raise Blocked(findings)
    return findings


def _held_back(volume: Volume) -> list[BitMap]:
    """What the check compares a volume with. Review may go on during it, so long as these stay the same."""
    claims, uncleared = claims_in(volume.matter), screen_state(volume.matter).uncleared
    return [claims.withhold, claims.redact, barred(volume.matter), uncleared & volume.outgoing.disclosed]


def _touched(volume: Volume, write: Write, seen: Counters) -> bool:
    matter = volume.matter
    coded = Coding.objects.filter(field__in=list(matter.fields.all()), changed__gt=seen.ledger)
    return (
        write.counters.documents != seen.documents
        or Document.objects.filter(matter=matter, revised__gt=seen.audit).exists()
        or Markup.objects.filter(matter=matter, version__gt=seen.audit).exists()
        or volume.outgoing.documents.intersect(BitMap(coded.values_list("number", flat=True)))
    )
