"""Productions that are asked for on the pages or by the API. Checking, staging and finalising are each a job."""

from collections.abc import Collection, Iterator, Sequence
from datetime import date
from typing import Any
from uuid import uuid4

from django.http import HttpResponseBase
from django.utils import timezone
from pyroaring import BitMap

from apps.coding.blindness import blind_to
from apps.documents.sets import store_set, stored_set
from apps.documents.spreadsheets import check_format, table_response
from apps.matters.access import Access
from apps.matters.errors import Conflict, Refusal
from apps.matters.jobs import ACTIVE, create_job
from apps.matters.models import Job, Matter, User
from apps.matters.progress import Progress
from apps.matters.writes import Write, writing
from apps.productions.checks.checking import Blocked, check
from apps.productions.checks.kin import rows_of
from apps.productions.checks.overriding import record_override
from apps.productions.checks.reading import read_among
from apps.productions.core.findings import Finding
from apps.productions.core.outgoing import Form
from apps.productions.core.specification import Specification
from apps.productions.models import ProductionCheck, Volume
from apps.productions.privilege.claims import claims_in
from apps.productions.volumes.choosing import choose
from apps.productions.volumes.numbering import numbering_for
from apps.productions.volumes.overlays import make_overlay
from apps.productions.volumes.specifications import column_fields, legend_field
from apps.productions.volumes.staging import finalise_volume, refuse_bad_recipient, stage_volume
from apps.search.searching import Searcher

JOB, OVERLAY_JOB = "production-check", "production-overlay"
CAUSES_KEPT = 3

Step = ProductionCheck.Step


def ask_for_production(
    matter: Matter,
    *,
    query: str,
    prefix: str,
    specification: Specification,
    padding: int | None = None,
    start: int | None = None,
    actor: User,
) -> ProductionCheck:
    """Starts its check. What can be refused at once is."""
    if not query.strip():
        raise Refusal("Give a search that chooses the documents, such as Responsive:yes.")
    if not Searcher(matter, supervises=True).search(query).documents:
        raise Refusal("That search finds no documents.")
    legend_field(matter, specification)
    column_fields(matter, specification)
    numbering_for(matter, prefix, padding, start)
    with writing(matter, actor) as write:
        asked = ProductionCheck.objects.create(
            matter=matter,
            subject=f"volume:{uuid4().hex}",
            query=query,
            specification=specification.to_json(),
            numbering={"prefix": prefix, "padding": padding, "start": start},
            created_by=actor,
        )
        _start(write, asked, Step.CHECK)
    return asked


def check_again(asked: ProductionCheck, *, actor: User) -> None:
    with writing(asked.matter, actor) as write:
        _refuse_unless_open(asked)
        _start(write, asked, Step.CHECK)


def start_staging(asked: ProductionCheck, *, actor: User) -> None:
    with writing(asked.matter, actor) as write:
        _refuse_unless_open(asked)
        if asked.findings:
            raise Blocked(findings_of(asked))
        _start(write, asked, Step.STAGE)


def start_finalising(volume: Volume, *, recipient: str, produced_on: date | None, actor: User) -> ProductionCheck:
    refuse_bad_recipient(recipient)
    with writing(volume.matter, actor) as write:
        volume.refresh_from_db()
        if volume.state != Volume.State.STAGED:
            raise Conflict(f"Only a staged volume can be finalised, and {volume} is {volume.state}.")
        asked = _check_of(volume, actor)
        _refuse_if_busy(asked)
        _start(write, asked, Step.FINALISE, recipient=recipient, date=produced_on and produced_on.isoformat())
    return asked


def abandon(asked: ProductionCheck, *, actor: User) -> None:
    """Its overrides stay on record."""
    with writing(asked.matter, actor) as write:
        _refuse_unless_open(asked)
        write.audit("check.abandoned", subject=asked.subject)
        asked.delete()


def override(asked: ProductionCheck, rules: Collection[str], reason: str, *, seen: int, actor: User) -> None:
    """`seen` is the `checked` of the result that the supervisor had before them."""
    with writing(asked.matter, actor) as write:
        asked.refresh_from_db()
        _refuse_if_busy(asked)
        if seen != asked.checked:
            raise Conflict("The check has run again since you looked. Read what it found now.")
        chosen = [finding for finding in findings_of(asked) if finding.rule in rules]
        if not rules or len(chosen) != len(set(rules)):
            raise Refusal("Choose one or more of the findings to override.")
        record_override(write, chosen, reason, subject=asked.subject)
        asked.findings = [each for each in asked.findings if each["rule"] not in rules]
        asked.save(update_fields=["findings"])


def findings_of(asked: ProductionCheck) -> list[Finding]:
    """As they were kept. Each has all its sources, under its first document."""
    findings = []
    for kept in asked.findings:
        documents, sources = (BitMap(stored_set(kept[part])) for part in ("documents", "sources"))
        findings.append(Finding(kept["rule"], documents, {documents.min(): sources}, kept["detail"], kept["advice"]))
    return findings


def download_findings(access: Access, asked: ProductionCheck, format: str) -> HttpResponseBase:
    check_format(format)
    matter, blind = access.matter, blind_to(access.matter, access.user)

    def rows() -> Iterator[list[Any]]:
        yield ["Finding", "Id", "Subject or name", "Because of", "Remedy"]
        for finding in findings_of(asked):
            causes = asked.causes.get(finding.rule, {})
            names = dict(rows_of(matter, finding.sources - blind, "identifier"))
            for number, *about in rows_of(matter, finding.documents - blind, "identifier", "subject", "name"):
                because = "; ".join(names[each] for each in causes.get(str(number), ()) if each in names)
                yield [finding.title, about[0], about[1] or about[2], because, finding.remedy]

    with writing(matter, access.user) as write:
        write.audit("check.downloaded", subject=asked.subject, format=format)
    return table_response(f"{matter.slug}-findings", rows(), format)


def start_overlay(matter: Matter, *, actor: User) -> Job:
    with writing(matter, actor) as write:
        if matter.jobs.filter(kind=OVERLAY_JOB, state__in=ACTIVE).exists():
            raise Conflict("An overlay is being made already.")
        return create_job(write, OVERLAY_JOB, title="Overlay of custodians", arguments={})


def run_overlay(job: Job, progress: Progress) -> dict[str, Any]:
    progress("Looking for new custodians", 0)
    made = job.matter.overlays.filter(created_at__gte=job.created_at).first()  # By an attempt that was cut off.
    return {"overlay": (made or make_overlay(job.matter, actor=job.created_by)).name}


def run_step(job: Job, progress: Progress) -> dict[str, Any]:
    if not (asked := job.matter.production_checks.filter(job=job).first()):
        raise Refusal("Something later has taken its place.")
    try:
        findings = {Step.CHECK: _check, Step.STAGE: _stage, Step.FINALISE: _finalise}[Step(asked.step)](asked, progress)
    except Blocked as blocked:
        findings = blocked.findings
    _keep(asked, findings)
    return {"findings": len(findings), "volume": asked.volume and asked.volume.name}


def _check(asked: ProductionCheck, progress: Progress) -> list[Finding]:
    progress("Choosing the documents", 0)
    matter, choice = asked.matter, choose(asked.matter, asked.query, Specification.from_json(asked.specification))
    outgoing = choice.outgoing
    sets = {form.value: getattr(outgoing, form) for form in Form} | {
        "added": outgoing.documents - choice.found,
        "before": choice.before,
        "released": choice.released,
        "logged": (choice.found & claims_in(matter).withhold) - outgoing.documents - choice.before,
        "unread": outgoing.disclosed - read_among(matter, outgoing.disclosed),
    }
    asked.sets, asked.caveats = {name: store_set(matter, numbers) for name, numbers in sets.items()}, choice.caveats
    return check(matter, outgoing, subject=asked.subject, progress=progress)


def _stage(asked: ProductionCheck, progress: Progress) -> list[Finding]:
    assert asked.job
    matter, agreed = asked.matter, Specification.from_json(asked.specification)
    asked.volume = matter.volumes.filter(subject=asked.subject).first() or stage_volume(
        matter,
        query=asked.query,
        specification=agreed,
        subject=asked.subject,
        actor=asked.job.created_by,
        progress=progress,
        **asked.numbering,
    )
    return []


def _finalise(asked: ProductionCheck, progress: Progress) -> list[Finding]:
    assert asked.job
    assert asked.volume
    if asked.volume.state != Volume.State.FINAL:
        recipient, day = asked.job.arguments["recipient"], asked.job.arguments["date"]
        on = date.fromisoformat(day) if day else None
        finalise_volume(
            asked.volume, recipient=recipient, produced_on=on, actor=asked.job.created_by, progress=progress
        )
    return []


def _keep(asked: ProductionCheck, findings: Sequence[Finding]) -> None:
    matter = asked.matter
    asked.findings = [
        {
            "rule": finding.rule,
            "documents": store_set(matter, finding.documents),
            "sources": store_set(matter, finding.sources),
            "detail": finding.detail,
            "advice": finding.advice,
            "examples": [[n, list(finding.causes.get(n, BitMap())[:CAUSES_KEPT])] for n in finding.documents[:5]],
        }
        for finding in findings
    ]
    asked.causes = {f.rule: {n: list(causes[:CAUSES_KEPT]) for n, causes in f.causes.items()} for f in findings}
    with writing(matter, None) as write:
        write.audit("check.run", subject=asked.subject, found={each.rule: len(each.documents) for each in findings})
        asked.checked, asked.checked_at = write.counters.audit, timezone.now()
        asked.save()


def _check_of(volume: Volume, actor: User) -> ProductionCheck:
    """One that `produce` staged has none yet."""
    own = {"query": volume.query, "specification": volume.specification, "created_by": actor, "volume": volume}
    return ProductionCheck.objects.get_or_create(matter=volume.matter, subject=volume.subject, defaults=own)[0]


def _start(write: Write, asked: ProductionCheck, step: str, **arguments: Any) -> None:
    titles = {Step.STAGE: "Check before staging", Step.FINALISE: f"Finalising {asked.volume}"}
    title = titles.get(Step(step), "Check before producing")
    asked.step, asked.job = step, create_job(write, JOB, title=title, arguments=arguments)
    asked.save(update_fields=["step", "job"])
    write.audit("check.begun", subject=asked.subject, step=step, query=asked.query, **arguments)


def _refuse_unless_open(asked: ProductionCheck) -> None:
    asked.refresh_from_db()
    if volume := asked.matter.volumes.filter(subject=asked.subject).first():
        raise Conflict(f"This has been staged already, as {volume}.")
    _refuse_if_busy(asked)


def _refuse_if_busy(asked: ProductionCheck) -> None:
    if asked.is_busy:
        raise Conflict("The check is still running. Wait for it to end.")
