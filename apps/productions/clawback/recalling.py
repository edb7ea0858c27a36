"""Our own clawback: finding all that went out with a privileged text, and recalling what a supervisor confirms."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

from django.db.models import Max, Q, QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone
from more_itertools import chunked
from pyroaring import BitMap

from apps.coding import ledger
from apps.coding.decisions import Origin
from apps.coding.fields import checked_value
from apps.coding.models import Decision, Field, Level
from apps.documents.bulk import rows_having
from apps.documents.core.content import storable
from apps.documents.sets import store_set, stored_set
from apps.matters.errors import Conflict, Refusal
from apps.matters.jobs import create_job
from apps.matters.models import Job, Matter, User
from apps.matters.progress import Progress
from apps.matters.writes import Write, writing
from apps.productions.checks.kin import Kin
from apps.productions.clawback.naming import ours_named
from apps.productions.clawback.records import CLAIMED
from apps.productions.clawback.relatives import relatives_of
from apps.productions.clawback.replacing import start_replacing, unredacted
from apps.productions.clawback.sealing import AT_ONCE
from apps.productions.guests.releases import released, withdraw_from_releases
from apps.productions.models import Clawback, Clawed, Relation, Volume
from apps.productions.privilege.claims import privilege_fields, treatment_of

JOB = "clawback-search"
Treatment = Clawed.Treatment
CHOICES = (*CLAIMED, Treatment.LEAVE)


def access_clawback(matter: Matter, number: int) -> Clawback:
    return get_object_or_404(matter.clawbacks.select_related("job"), number=number)


def begin_clawback(matter: Matter, *, documents: str, reason: str, actor: User) -> Clawback:
    """`documents` lists Bates numbers, ranges or ids. Its job finds the rest. Nothing changes until it is confirmed."""
    if not (reason := storable(reason).strip()):
        raise Refusal("Say why these documents are clawed back.")
    named = ours_named(matter, documents)
    with writing(matter, actor) as write:
        number = (matter.clawbacks.aggregate(last=Max("number"))["last"] or 0) + 1
        clawback = matter.clawbacks.create(number=number, reason=reason, created_by=actor)
        Clawed.objects.bulk_create(Clawed(clawback=clawback, number=each, relation=Relation.NAMED) for each in named)
        write.audit("clawback.begun", clawback=number, numbers=list(named))
        _start_search(write, clawback)
    return clawback


def run_search(job: Job, progress: Progress) -> dict[str, Any]:
    matter = job.matter
    clawback, among = matter.clawbacks.get(number=job.arguments["clawback"]), gone_out(matter)
    named = BitMap(clawback.documents.filter(relation=Relation.NAMED).values_list("number", flat=True))
    related = relatives_of(matter, named, among, progress)
    with writing(matter, job.created_by) as write:
        clawback.refresh_from_db()
        if clawback.is_draft:
            clawback.documents.exclude(relation=Relation.NAMED).delete()
            Clawed.objects.bulk_create(
                Clawed(clawback=clawback, number=number, relation=relation, source=source)
                for number, (relation, source) in related.items()
            )
            clawback.compared_id = store_set(matter, among)
            clawback.save()
            write.audit("clawback.searched", clawback=clawback.number, compared=len(among), found=len(related))
    return {"found": len(related)}


def confirm_clawback(
    clawback: Clawback, treatments: Mapping[int, str], *, others: str = "", basis: Sequence[str], actor: User
) -> None:
    """`treatments` are by document number, and `others` is for those that it lacks.

    All in one write: they are coded, the volumes that hold them are blocked, and guests lose them.
    """
    matter = clawback.matter
    with writing(matter, actor) as write:
        _refuse_unless_draft(clawback)
        if clawback.compared_id is None:
            raise Conflict("The search for duplicates and quotations has not finished.")
        if not gone_out(matter) - stored_set(clawback.compared_id):
            _recall(write, clawback, _treated(clawback, treatments, others), basis)
            return
        _start_search(write, clawback)
    raise Conflict("More has gone out since the search, which is running again. Confirm when it has finished.")


def cancel_clawback(clawback: Clawback, *, actor: User) -> None:
    with writing(clawback.matter, actor) as write:
        _refuse_unless_draft(clawback)
        clawback.cancelled_at = timezone.now()
        clawback.save()
        write.audit("clawback.cancelled", clawback=clawback.number)


def volumes_at_risk(matter: Matter) -> QuerySet[Volume]:
    """Also those on their way, and those that were discarded after someone had downloaded them."""
    return matter.volumes.filter(~Q(state=Volume.State.DISCARDED) | Q(left_at__isnull=False))


def gone_out(matter: Matter) -> BitMap:
    return released(matter).union(*(volume.outgoing.disclosed for volume in volumes_at_risk(matter)))


def _treated(clawback: Clawback, treatments: Mapping[int, str], others: str) -> dict[str, BitMap]:
    offered = BitMap(clawback.documents.values_list("number", flat=True))
    if any(number not in offered for number in treatments):
        raise Conflict("The list of documents has changed. Look at it again.")
    treated: dict[str, BitMap] = {choice.value: BitMap() for choice in CHOICES}
    if undecided := [number for number in offered if (treatments.get(number) or others) not in treated]:
        raise Refusal(f"Choose withhold, redact or leave for each document. That is lacking for {len(undecided):,}.")
    for number in offered:
        treated[treatments.get(number) or others].add(number)
    if not (claimed := treated[Treatment.WITHHOLD] | treated[Treatment.REDACT]):
        raise Refusal("Nothing is withheld or redacted. Cancel the clawback instead.")
    # A parent's native holds its attachments, and its pages name them.
    parents = BitMap(Kin(clawback.matter, claimed).above(claimed)) & treated[Treatment.LEAVE]
    return treated | {Treatment.IMAGE.value: parents, Treatment.LEAVE.value: treated[Treatment.LEAVE] - parents}


def _recall(write: Write, clawback: Clawback, treated: dict[str, BitMap], basis: Sequence[str]) -> None:
    claimed = treated[Treatment.WITHHOLD] | treated[Treatment.REDACT]
    for treatment, numbers in treated.items():
        for some in chunked(numbers, AT_ONCE):
            clawback.documents.filter(number__in=some).update(treatment=treatment)
            if treatment in CLAIMED:
                _code(write, clawback, some, treatment, basis)
    volumes = [each for each in volumes_at_risk(write.matter) if each.outgoing.disclosed.intersect(claimed)]
    for volume in volumes:
        remedy = "Discard it and stage it again."
        if volume.state == Volume.State.FINAL:
            clawback.corrections.create(volume=volume)
            remedy = "The corrected volume is on that clawback's page."
        Volume.objects.filter(pk=volume.pk).update(blocked_by=f"{clawback} recalled documents in it. {remedy}")
    # A parent's own text is no secret, but pages of it may show what it holds.
    withdraw_from_releases(write, claimed | treated[Treatment.IMAGE], why=str(clawback))
    record = {treatment: list(numbers) for treatment, numbers in treated.items()}
    write.audit("clawback.confirmed", clawback=clawback.number, volumes=[each.name for each in volumes], **record)
    clawback.confirmed_at, clawback.confirmed_by = timezone.now(), write.actor
    clawback.confirmed_position = write.counters.audit
    clawback.save()
    if clawback.corrections.exists() and not unredacted(clawback):
        start_replacing(write, clawback)


def _code(write: Write, clawback: Clawback, numbers: Sequence[int], treatment: str, basis: Sequence[str]) -> None:
    """So that the privilege log has them, and no later production does."""
    fields = privilege_fields(write.matter)
    privilege = fields.for_review()
    values: dict[Field, Any] = {privilege: next((v for v in privilege.options if treatment_of(v) == treatment), None)}
    if values[privilege] is None:
        raise Refusal(f"The field {privilege} has no choice that means {treatment}. Add one, or withhold them.")
    if not fields.basis.retired:
        if not basis:
            raise Refusal("Give the basis of the claim, for the privilege log.")
        values[fields.basis] = checked_value(fields.basis, list(basis))
    decisions = []
    for field, value in values.items():
        levels = dict(rows_having(field.codings.all(), "number", numbers, "decision__level"))
        for number in numbers:
            origin = Origin(f"clawback:{clawback.number}", level=max(levels.get(number) or 0, Level.SECOND))
            decisions.append(Decision(field=field, number=number, value=value, key=str(number), **asdict(origin)))
    ledger.append(write, decisions, "decisions.made", clawback=clawback.number, fields=[each.name for each in values])


def _start_search(write: Write, clawback: Clawback) -> None:
    title = f"Search for what carries the text of {clawback}"
    clawback.job, clawback.compared = create_job(write, JOB, title=title, arguments={"clawback": clawback.number}), None
    clawback.save()


def _refuse_unless_draft(clawback: Clawback) -> None:
    clawback.refresh_from_db()
    if not clawback.is_draft:
        raise Conflict(f"{clawback} has been {'confirmed' if clawback.confirmed_at else 'cancelled'} already.")
