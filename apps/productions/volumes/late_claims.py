"""Review goes on between finalising a volume and handing it over, and may claim a text that the volume carries."""

import hashlib
from dataclasses import dataclass
from typing import Any

from django.db.models import Max, QuerySet
from pyroaring import BitMap

from apps.documents.models import Document
from apps.documents.numbers import documents_numbered
from apps.documents.sets import digest_of, store_set, stored_set
from apps.matters.errors import Conflict
from apps.matters.jobs import ACTIVE, create_job
from apps.matters.models import Job, User
from apps.matters.progress import Progress, silent
from apps.matters.writes import writing
from apps.productions.checks.carriers import find_carriers
from apps.productions.checks.overriding import not_overridden
from apps.productions.checks.reading import read_among
from apps.productions.checks.relations import Relations
from apps.productions.core.findings import Finding
from apps.productions.models import Clawed, Volume
from apps.productions.privilege.claims import claims_in, privilege_fields
from apps.productions.redaction.state import awaiting_redaction, boxed_since, hidden_passages
from apps.productions.volumes.registering import RECHECK

LEAVING = ("volume.downloaded", "volume.copied")
AT_ONCE = 500  # Documents that are read while a request waits.


@dataclass(frozen=True)
class _Late:
    secret: BitMap
    hidden: dict[int, list[str]]


def refuse_late_carriers(volume: Volume, *, actor: User | None, watcher: Progress | None) -> None:
    """It reads the volume's text, so it is done only after a new claim, and only until the whole has first left.

    With no `watcher` to wait for it, a job reads a large volume. That is refused until one has passed it as all stands.
    """
    if not (late := _late_claims(volume)):
        return
    if watcher or len(volume.outgoing.whole) + len(late.secret) + len(late.hidden) <= AT_ONCE:
        refusal = _compare(volume, late, watcher or silent)[0]
    elif (job := rechecks_of(volume).filter(state=Job.State.DONE).last()) and _still_holds(job.result, volume, late):
        refusal = job.result["refusal"]
    else:
        job = _start_recheck(volume, actor)
        refusal = (
            f"Privilege has been claimed since {volume} was made, so job {job.pk} is comparing their texts. "
            "Download it when that has ended."
        )
    if refusal:
        raise Conflict(refusal)


def rechecks_of(volume: Volume) -> QuerySet[Job]:
    return volume.matter.jobs.filter(kind=RECHECK, arguments__volume=volume.uuid.hex).order_by("pk")


def run_recheck(job: Job, progress: Progress) -> dict[str, Any]:
    matter = job.matter
    volume = matter.volumes.get(uuid=job.arguments["volume"])
    if not (late := _late_claims(volume)):
        return {}
    basis = _basis(volume, late)  # First, so that whatever changes during the comparison counts as changed since.
    refusal, quoted, read = _compare(volume, late, progress)
    return {"refusal": refusal, "basis": basis, "quoted": store_set(matter, quoted), "read": digest_of(matter, read)}


def _late_claims(volume: Volume) -> _Late | None:
    matter = volume.matter
    claims = claims_in(matter)
    recoded = (field.codings.filter(changed__gt=volume.ledger_position) for field in privilege_fields(matter).every)
    late = BitMap().union(*(BitMap(rows.values_list("number", flat=True)) for rows in recoded)) & claims.any
    late |= boxed_since(matter, volume.audit_position)
    # A clawback lists the carriers, and a supervisor then rules on each.
    ruled = Clawed.objects.filter(clawback__matter=matter, clawback__confirmed_at__isnull=False)
    late -= BitMap(ruled.values_list("number", flat=True))
    if not late or _has_left(volume):
        return None
    secret = late & (claims.withhold | awaiting_redaction(matter, claims.redact))
    return _Late(secret, hidden_passages(matter, late - secret))


def _compare(volume: Volume, late: _Late, progress: Progress) -> tuple[str, BitMap, BitMap]:
    """Why it may not leave, if so; the messages that the claimed ones quote; and which of those have been read."""
    matter, quoted, read = volume.matter, BitMap(), BitMap()

    def passed(numbers: BitMap) -> BitMap:
        quoted.update(numbers)
        read.update(read_among(matter, numbers))
        return read & numbers

    whole = volume.outgoing.whole
    found = find_carriers(matter, late.secret, whole, hidden=late.hidden, passed=passed, progress=progress)
    kinds = (("duplicate", found.duplicates), ("carrier", found.passages))
    findings = not_overridden(matter, [Finding(rule, BitMap(causes), causes) for rule, causes in kinds], volume.subject)
    if not findings:
        return "", quoted, read
    count = sum(len(each.documents) for each in findings)
    [source] = documents_numbered(matter, [findings[0].sources.min()])
    refusal = (
        f"{count:,} of the documents in {volume} have text that has been claimed as privileged since it was made, "
        f"as in {source.identifier}. Claw that one back, which lists them, or correct its coding."
    )
    return refusal, quoted, read


def _basis(volume: Volume, late: _Late) -> str:
    """A digest of all that a comparison goes by, but for which quoted messages have been read."""
    matter, relations = volume.matter, Relations(volume.matter)
    revised = Document.objects.filter(matter=matter, revised__gt=volume.audit_position).aggregate(Max("revised"))
    analyses = [edition and edition.folder.name for edition in (relations.threads, relations.duplicates)]
    overrides = matter.overrides.filter(subject=volume.subject).count()
    facts = (list(late.secret), sorted(late.hidden.items()), revised, analyses, overrides)
    return hashlib.sha256(ascii(facts).encode()).hexdigest()


def _still_holds(result: dict[str, Any], volume: Volume, late: _Late) -> bool:
    if result.get("basis") != _basis(volume, late):
        return False
    return result["read"] == digest_of(volume.matter, read_among(volume.matter, stored_set(result["quoted"])))


def _start_recheck(volume: Volume, actor: User | None) -> Job:
    with writing(volume.matter, actor) as write:
        title, arguments = f"Comparing {volume} with new claims", {"volume": volume.uuid.hex}
        running = rechecks_of(volume).filter(state__in=ACTIVE).last()
        return running or create_job(write, RECHECK, title=title, arguments=arguments)


def _has_left(volume: Volume) -> bool:
    told = (entry.details for entry in volume.matter.audit_entries.filter(event__in=LEAVING))
    return any((each["volume"], each["state"]) == (volume.name, volume.state) and "file" not in each for each in told)
