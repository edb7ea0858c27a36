"""Replacement pages under the same Bates numbers, for each final volume that a clawback touches."""

import shutil
from collections.abc import Iterator
from typing import Any

from django.utils import timezone
from filelock import FileLock
from pyroaring import BitMap

from apps.documents.core.disk import is_intact
from apps.documents.models import Document
from apps.matters.errors import Conflict, Refusal
from apps.matters.jobs import create_job
from apps.matters.models import Counters, Job, User
from apps.matters.progress import Progress
from apps.matters.writes import Write, writing
from apps.productions.checks.barred import barred
from apps.productions.checks.checking import check
from apps.productions.checks.keeping import keep_findings, read_findings
from apps.productions.checks.overriding import record_override
from apps.productions.clawback.correcting import Source, assemble
from apps.productions.clawback.records import CLAIMED
from apps.productions.core.loadfiles import MANIFEST
from apps.productions.core.outgoing import Form, Outgoing
from apps.productions.core.zipping import zipped
from apps.productions.models import Clawback, Clawed, Correction, Volume
from apps.productions.privilege.claims import claims_in, privilege_fields
from apps.productions.redaction.state import awaiting_redaction, boxed_since, redacted, versions_of
from apps.productions.volumes.packing import files_of

JOB = "clawback-replace"
STILL_IN = "Claw them back, or wait until those that are sequestered have been restored."
REPLACED = (*CLAIMED, Clawed.Treatment.IMAGE)
# The other side has had these documents, so how they were first reviewed no longer matters. What they show does.
OF_REVIEW = ("screen", "unread", "child", "unanalysed", "shared-quotation")


def make_replacements(clawback: Clawback, *, override: str = "", actor: User) -> None:
    """Starts the job. `override` is a reason to excuse what the check found the last time."""
    with writing(clawback.matter, actor) as write:
        clawback.refresh_from_db()
        if not clawback.corrections.exists():
            raise Conflict(f"{clawback} is not confirmed, or touches no final volume.")
        if waiting := unredacted(clawback):
            raise Conflict(f"{len(waiting):,} of its documents have yet to be redacted for privilege and finished.")
        if clawback.job and clawback.job.is_active:
            raise Conflict("Replacement pages are being made already.")
        if override:
            record_override(write, read_findings(clawback.findings), override, subject=_subject(clawback))
        start_replacing(write, clawback)


def start_replacing(write: Write, clawback: Clawback) -> None:
    title, arguments = f"Replacement pages for {clawback}", {"clawback": clawback.number}
    clawback.job, clawback.findings = create_job(write, JOB, title=title, arguments=arguments), []
    clawback.save()


def unredacted(clawback: Clawback) -> BitMap:
    """Those that are to be replaced by a redacted copy, and have no finished redaction for privilege yet."""
    matter = clawback.matter
    produced = BitMap().union(*(each.volume.outgoing.disclosed for each in clawback.corrections.all()))
    wanted = _numbers(clawback, Clawed.Treatment.REDACT) & produced
    return wanted and wanted & awaiting_redaction(matter, wanted) - claims_in(matter).withhold


def run_replacing(job: Job, progress: Progress) -> dict[str, Any]:
    # Two clawbacks may touch one volume, whose corrected whole is made from both.
    with FileLock(job.matter.folder / "jobs" / "clawback.lock"):
        return _replace(job, progress)


def _replace(job: Job, progress: Progress) -> dict[str, Any]:
    from apps.productions.volumes.building import write_again

    matter = job.matter
    clawback, seen = matter.clawbacks.get(number=job.arguments["clawback"]), Counters.objects.get(pk=matter.pk).audit
    corrections = list(clawback.corrections.select_related("volume"))
    every = _planned(clawback, BitMap().union(*(each.volume.outgoing.disclosed for each in corrections)))
    found = check(matter, every, subject=_subject(clawback), progress=progress)
    if findings := [finding for finding in found if finding.rule not in OF_REVIEW]:
        with writing(matter, None) as write:
            Clawback.objects.filter(pk=clawback.pk).update(findings=keep_findings(matter, findings))
            write.audit("clawback.blocked", clawback=clawback.number, rules=[each.rule for each in findings])
        return {"blocked": True}
    for correction in corrections:
        volume = correction.volume
        outgoing = Outgoing(**{form.value: getattr(every, form) & volume.outgoing.disclosed for form in Form})
        clawback.corrections.filter(pk=correction.pk).update(manifest_sha256="", whole_sha256="")
        correction.root.parent.mkdir(parents=True, exist_ok=True)
        finished = write_again(volume, outgoing, correction.root, actor=job.created_by, progress=progress)
        correction.forms = {form.value: list(getattr(outgoing, form)) for form in Form}
        correction.manifest_sha256, correction.whole_sha256 = finished.manifest_sha256, ""
        correction.audit_position, correction.made_at = seen, timezone.now()
        with writing(matter, job.created_by) as write:
            correction.save()
            write.audit("clawback.replaced", **_record(correction), manifest=correction.manifest_sha256)
        _correct_whole(correction, job.created_by, progress)
    return {"volumes": len(corrections)}


def zip_of_replacements(correction: Correction, *, actor: User) -> Iterator[bytes]:
    """The pages, text and overlay load files that take the place of what was clawed back."""
    if trouble := replacement_trouble(correction):
        raise Conflict(trouble)
    return _sent(correction, actor, whole=False)


def zip_of_whole(correction: Correction, *, actor: User) -> Iterator[bytes]:
    """The volume as it should have been, after every clawback so far."""
    if trouble := whole_trouble(correction.volume):
        raise Conflict(trouble)
    return _sent(correction.volume.corrections.exclude(whole_sha256="").get(), actor, whole=True)


def replacement_trouble(correction: Correction, among: BitMap | None = None) -> str:
    """Why its pages may not leave now, if so."""
    if not correction.manifest_sha256:
        return f"The replacement pages of {correction.clawback} have not been made."
    matter, outgoing = correction.volume.matter, correction.outgoing
    claims, since = claims_in(matter), correction.audit_position
    later = Clawed.objects.filter(clawback__matter=matter, clawback__confirmed_position__gt=since)
    revised = Document.objects.filter(matter=matter, revised__gt=since)
    versions = versions_of(matter, outgoing.redacted)
    changed = claims.withhold | barred(matter) | (claims.redact | redacted(matter)) & outgoing.whole
    changed.update(number for number in outgoing.redacted if not 0 < versions.get(number, 0) <= since)
    for rows in (later.filter(treatment__in=REPLACED), revised):
        changed.update(rows.values_list("number", flat=True))
    if changed := changed & outgoing.disclosed & (outgoing.disclosed if among is None else among):
        return (
            f"The coding, redactions or content of {len(changed):,} of the replacements of {correction.clawback} "
            "have changed since they were made. Make them again."
        )
    return ""


def whole_trouble(volume: Volume) -> str:
    supplied = _supplied(volume)
    for correction, numbers in supplied.items():
        if trouble := replacement_trouble(correction, numbers):
            return trouble
    if not any(each.whole_sha256 for each in supplied):
        return "The corrected volume has not been made. Make the replacement pages again."
    claims, rest = claims_in(volume.matter), volume.outgoing.disclosed.difference(*supplied.values())
    recoded = claims.redact & volume.outgoing.whole & _claimed_since(volume)
    recoded |= boxed_since(volume.matter, volume.audit_position)
    if secret := rest & (claims.withhold | barred(volume.matter) | recoded):
        return f"{len(secret):,} more of the documents in {volume} are privileged or sequestered now. {STILL_IN}"
    return ""


def _claimed_since(volume: Volume) -> BitMap:
    """One that was coded Redact beforehand went out whole by an override."""
    fields = privilege_fields(volume.matter).claiming
    changed = (field.codings.filter(changed__gt=volume.ledger_position) for field in fields)
    return BitMap().union(*(BitMap(rows.values_list("number", flat=True)) for rows in changed))


def _planned(clawback: Clawback, among: BitMap) -> Outgoing:
    """Never a native. It follows the coding of today, which may have become stricter."""
    matter, documents = clawback.matter, _numbers(clawback, *REPLACED) & among
    withheld = documents & (claims_in(matter).withhold | barred(matter))
    marked = (documents - withheld) & redacted(matter)
    return Outgoing(images=documents - withheld - marked, redacted=marked, withheld=withheld)


def _supplied(volume: Volume) -> dict[Correction, BitMap]:
    """The documents for which each correction of the volume has the newest pages."""
    supplied, taken = {}, BitMap()
    for correction in volume.corrections.select_related("clawback").order_by("-audit_position"):
        supplied[correction] = correction.outgoing.documents - taken
        taken |= correction.outgoing.documents
    return supplied


def _correct_whole(correction: Correction, actor: User | None, progress: Progress) -> None:
    volume = correction.volume
    supplied = _supplied(volume)
    volume.corrections.update(whole_sha256="")
    for each in supplied:
        shutil.rmtree(each.whole_root, ignore_errors=True)
    if not all(each.manifest_sha256 for each in supplied):
        return
    rest = volume.outgoing.documents.difference(*supplied.values())
    sources = [Source(each.root, each.manifest_sha256, numbers) for each, numbers in supplied.items()]
    sources.append(Source(volume.root, volume.manifest_sha256, rest))
    sha256 = assemble(volume, sources, correction.whole_root, progress)
    with writing(volume.matter, actor) as write:
        volume.corrections.filter(pk=correction.pk).update(whole_sha256=sha256)
        write.audit("clawback.volume_corrected", **_record(correction), manifest=sha256)


def _sent(correction: Correction, actor: User, *, whole: bool) -> Iterator[bytes]:
    root = correction.whole_root if whole else correction.root
    sha256 = correction.whole_sha256 if whole else correction.manifest_sha256
    if not is_intact(root / MANIFEST, sha256):
        raise Refusal("These files are missing or were altered in the data folder. Make the replacement pages again.")
    with writing(correction.volume.matter, actor) as write:
        write.audit("clawback.downloaded", **_record(correction), whole=whole, manifest=sha256)
    return zipped(root, files_of(root, sha256), correction.volume.name)


def _numbers(clawback: Clawback, *treatments: str) -> BitMap:
    return BitMap(clawback.documents.filter(treatment__in=treatments).values_list("number", flat=True))


def _record(correction: Correction) -> dict[str, Any]:
    return {"clawback": correction.clawback.number, "volume": correction.volume.name}


def _subject(clawback: Clawback) -> str:
    return f"clawback:{clawback.number}"
