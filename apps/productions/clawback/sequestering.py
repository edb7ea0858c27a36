"""The other side's clawback: their documents leave every page, search, model and export until that is settled."""

import shutil
from collections.abc import Collection
from typing import Any

from django.db.models import Max
from django.shortcuts import get_object_or_404
from django.utils import timezone
from pyroaring import BitMap

from apps.documents.builders import build_derived
from apps.documents.core.content import storable
from apps.documents.models import Document
from apps.documents.numbers import numbers_for_review
from apps.matters.errors import Conflict, Refusal
from apps.matters.jobs import create_job
from apps.matters.models import Job, Matter, User
from apps.matters.progress import Progress
from apps.matters.writes import Write, writing
from apps.modeling.rounds import rank_again
from apps.productions.checks.kin import rows_of
from apps.productions.clawback.naming import theirs_named
from apps.productions.clawback.records import sequestered
from apps.productions.clawback.relatives import relatives_of
from apps.productions.clawback.sealing import seal, unseal
from apps.productions.models import Relation, Sequestration
from apps.productions.redaction.workings import document_folder
from apps.search.indexing import update_index
from apps.search.listing.export_files import remove_exports
from apps.search.models import TermReportSet

SEARCH, PURGE, RESTORE = "sequester-search", "sequester", "unsequester"


def access_sequestration(matter: Matter, number: int) -> Sequestration:
    return get_object_or_404(matter.sequestrations.select_related("job"), number=number)


def begin_sequestration(
    matter: Matter, *, documents: str, claimant: str, notice: str = "", actor: User
) -> Sequestration:
    """`documents` lists their Bates numbers, ranges or ids. Its job finds the rest, which takes their text."""
    offered = [[number, Relation.NAMED.value, None] for number in theirs_named(matter, documents)]
    with writing(matter, actor) as write:
        number = (matter.sequestrations.aggregate(last=Max("number"))["last"] or 0) + 1
        terms = {"claimant": claimant, "notice": storable(notice), "offered": offered}
        sequestration = matter.sequestrations.create(number=number, created_by=actor, **terms)
        write.audit("sequestration.begun", sequestration=number, claimant=claimant, numbers=[n for n, *_ in offered])
        _start(write, sequestration, SEARCH, f"Search for what carries the text of {sequestration}")
    return sequestration


def run_search(job: Job, progress: Progress) -> dict[str, Any]:
    matter = job.matter
    sequestration = matter.sequestrations.get(number=job.arguments["sequestration"])
    named = [each for each in sequestration.offered if each[1] == Relation.NAMED]
    related = relatives_of(matter, BitMap(number for number, *_ in named), numbers_for_review(matter), progress)
    # A parent stays, and only loses its native. What is quoted from an earlier message is not theirs to claim.
    found = [
        [n, how, source] for n, (how, source) in related.items() if how not in (Relation.PARENT, Relation.QUOTATION)
    ]
    with writing(matter, job.created_by) as write:
        drafts = matter.sequestrations.filter(pk=sequestration.pk, confirmed_at=None, cancelled_at=None)
        if drafts.update(offered=named + sorted(found)):
            write.audit("sequestration.searched", sequestration=sequestration.number, found=len(found))
    return {"found": len(found)}


def confirm_sequestration(sequestration: Sequestration, *, spared: Collection[int] = (), actor: User) -> None:
    """Seals all that was offered but the numbers `spared`. Its job then makes the derived files again."""
    matter = sequestration.matter
    with writing(matter, actor) as write:
        _refuse_unless_draft(sequestration)
        if not sequestration.job or sequestration.job.state != Job.State.DONE:
            raise Conflict("The search for duplicates and quotations has not finished.")
        chosen = BitMap(number for number, *_ in sequestration.offered if number not in spared)
        numbers = [number for number, state in rows_of(matter, chosen, "state") if state != Document.State.WITHDRAWN]
        if not numbers:
            raise Refusal("No document is left to sequester. Cancel this instead.")
        left = [number for number, *_ in sequestration.offered if number in spared]
        write.audit("sequestration.confirmed", sequestration=sequestration.number, spared=left)
        seal(write, sequestration, numbers)
        sequestration.confirmed_at, sequestration.offered = timezone.now(), []
        _start(write, sequestration, PURGE, f"Taking {sequestration} out of search, models and analyses")
    _forget_words(matter)


def cancel_sequestration(sequestration: Sequestration, *, actor: User) -> None:
    with writing(sequestration.matter, actor) as write:
        _refuse_unless_draft(sequestration)
        sequestration.cancelled_at, sequestration.offered = timezone.now(), []
        sequestration.save()
        write.audit("sequestration.cancelled", sequestration=sequestration.number)


def restore_documents(
    sequestration: Sequestration, *, numbers: Collection[int] | None = None, ruling: str, actor: User
) -> None:
    """With their coding, notes and families. Without `numbers`, all but the copies that later loads brought."""
    if not (ruling := storable(ruling).strip()):
        raise Refusal("Cite the ruling or the agreement that lets these documents be used.")
    with writing(sequestration.matter, actor) as write:
        sequestration.refresh_from_db()
        still = sequestration.documents.filter(restored_at=None)
        chosen = still.filter(reloaded=False) if numbers is None else still.filter(number__in=numbers)
        if not (keys := list(chosen.order_by("number").values_list("pk", flat=True))):
            raise Refusal("Choose documents that are still sequestered.")
        if numbers is not None and len(keys) != len(set(numbers)):
            raise Conflict("Some of those documents are not sequestered here.")
        for key in keys:
            unseal(write, still.get(pk=key), ruling)
        _start(write, sequestration, RESTORE, f"Bringing documents of {sequestration} back into search and models")


def run_purge(job: Job, progress: Progress) -> None:
    update_index(job.matter, progress)  # It takes seconds, where the rest may take an hour.
    # An update would leave their words in older files.
    build_derived(job.matter, progress, "rebuild")
    rank_again(job.matter, progress)  # Each round leaves the files of the one before it.
    _forget_words(job.matter)


def run_restoring(job: Job, progress: Progress) -> None:
    build_derived(job.matter, progress)


def _forget_words(matter: Matter) -> None:
    """What was made of them that no builder makes again. It is done twice, as a running job may make more."""
    sealed = sequestered(matter)
    remove_exports(matter)
    drafts = (review.folder / "drafts" for review in matter.reviews.all())
    for folder in (*drafts, *(document_folder(matter, number) for number in sealed)):
        shutil.rmtree(folder, ignore_errors=True)
    missed = TermReportSet.objects.filter(report__matter=matter, name=TermReportSet.Name.MISSED)
    for report, bitmap in missed.values_list("report", "bitmap"):
        if sealed.intersect(BitMap.deserialize(bytes(bitmap))):
            matter.term_reports.filter(pk=report).update(suggestions=[])


def _start(write: Write, sequestration: Sequestration, kind: str, title: str) -> None:
    sequestration.job = create_job(write, kind, title=title, arguments={"sequestration": sequestration.number})
    sequestration.save()


def _refuse_unless_draft(sequestration: Sequestration) -> None:
    sequestration.refresh_from_db()
    if not sequestration.is_draft:
        ended = "confirmed" if sequestration.confirmed_at else "cancelled"
        raise Conflict(f"{sequestration} has been {ended} already.")
