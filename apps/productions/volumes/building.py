"""A volume's job: image everything, reserve the whole range of numbers, then stamp and write.

Each step keeps what it has done, so a run that is killed anywhere goes on to the same numbers.
"""

import shutil
import time
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import Any

from more_itertools import chunked

from apps.documents.bulk import insert_rows
from apps.ingest.fanning import invitation_to_desks, seats_folder
from apps.matters.errors import Conflict, Refusal
from apps.matters.models import Counters, Job, User
from apps.matters.progress import Progress, silent
from apps.matters.writes import writing
from apps.productions.core.imaging.pool import Helpers, Pool
from apps.productions.core.outgoing import Form, Outgoing
from apps.productions.core.spool import Spool
from apps.productions.models import Produced, Volume
from apps.productions.volumes.drawing import draw_documents
from apps.productions.volumes.editions import Edition
from apps.productions.volumes.numbering import reserve_numbers
from apps.productions.volumes.writing import Finished, write_documents

ROWS_A_WRITE = 2000
LOOK_SECONDS = 1
COLUMNS = ("volume_id", "number", "form", "first", "pages", "custodians", "warning", "replaced_as")


def run_volume(job: Job, progress: Progress) -> dict[str, Any]:
    volume = job.matter.volumes.get(uuid=job.arguments["volume"])
    edition = Edition(volume, volume.outgoing, volume.root, volume.folder / "work", volume.ledger_position)
    try:
        if volume.state == Volume.State.BUILDING:
            finished = _make(edition, _until_discarded(volume, progress), _number)
            _mark_staged(volume, finished)
    except Exception:
        if not _is_discarded(volume):
            raise
    shutil.rmtree(volume.folder if _is_discarded(volume) else edition.work, ignore_errors=True)
    return {"volume": volume.name, "bates": volume.bates_range}


def write_again(
    volume: Volume, outgoing: Outgoing, root: Path, *, actor: User | None = None, progress: Progress = silent
) -> Finished:
    """Replacements: some of a volume's documents in new forms, under the numbers that they had, laid out in `root`.

    A withheld one gets a slip sheet for each of its pages, so that loading the OPT overwrites them all. Whatever
    `root` held is lost. `packing.files_of` lists the result, and `core.zipping.zipped` sends it.
    """
    if not outgoing.documents or volume.first is None or outgoing.documents - volume.outgoing.documents:
        raise Refusal(f"Only documents that have numbers in {volume} can be replaced in it.")
    position = Counters.objects.get(pk=volume.matter_id).ledger
    edition = Edition(volume, outgoing, root, root.with_name(f".{root.name}.work"), position, replaces=True)
    shutil.rmtree(edition.work, ignore_errors=True)
    try:
        finished = _make(edition, progress, lambda edition, drawn: None)
    finally:
        shutil.rmtree(edition.work, ignore_errors=True)
    with writing(volume.matter, actor) as write:
        for form in Form:
            for some in chunked(getattr(outgoing, form), 500):
                volume.documents.filter(number__in=some).update(replaced_as=form.value)
        forms = {form.value: list(getattr(outgoing, form)) for form in Form}
        write.audit("volume.replacements-written", volume=volume.name, manifest=finished.manifest_sha256, **forms)
    return finished


def _make(edition: Edition, progress: Progress, number: Callable[[Edition, Spool], None]) -> Finished:
    shutil.rmtree(scratch := edition.work / "scratch", ignore_errors=True)
    matter, helpers = edition.volume.matter, None
    if scratch.is_relative_to(matter.folder):  # No other machine sees any other place.
        helpers = Helpers(invitation_to_desks(matter, scratch), seats_folder())
    with (
        Spool(edition.work / "drawn") as drawn,
        Spool(edition.work / "stamped") as stamped,
        Pool(scratch=scratch, helpers=helpers) as pool,
    ):

        def begin_anew() -> None:
            stamped.keep_while(lambda record: False)
            shutil.rmtree(edition.root, ignore_errors=True)

        draw_documents(edition, drawn, pool, progress, begin_anew)
        number(edition, drawn)
        return write_documents(edition, drawn, stamped, pool, progress)


def _number(edition: Edition, drawn: Spool) -> None:
    """The range is reserved at once. Its rows follow from it, and are added in short writes."""
    volume = edition.volume
    counter = reserve_numbers(volume, sum(record.facts["pages"] for record in drawn))
    volume.documents.all().delete()
    records = iter(drawn)
    while True:
        rows = []
        for facts, *_ in islice(records, ROWS_A_WRITE):
            place = (volume.pk, facts["number"], facts["form"], counter, facts["pages"])
            rows.append((*place, facts["custodians"], facts["warning"], ""))
            counter += facts["pages"]
        if not rows:
            return
        with writing(volume.matter, None):
            _refuse_if_discarded(volume)
            insert_rows(Produced, COLUMNS, rows)


def _mark_staged(volume: Volume, finished: Finished) -> None:
    with writing(volume.matter, None) as write:
        _refuse_if_discarded(volume)
        volume.state, (volume.manifest_sha256, volume.size) = Volume.State.STAGED, finished
        volume.save(update_fields=["state", "manifest_sha256", "size"])
        write.audit("volume.staged", volume=volume.name, bates=volume.bates_range, manifest=volume.manifest_sha256)


def _until_discarded(volume: Volume, progress: Progress) -> Progress:
    looked_at = time.monotonic()

    def report(stage: str, done: int, total: int | None = None, failed: int = 0) -> None:
        nonlocal looked_at
        progress(stage, done, total, failed)
        if time.monotonic() - looked_at > LOOK_SECONDS:
            looked_at = time.monotonic()
            _refuse_if_discarded(volume)

    return report


def _is_discarded(volume: Volume) -> bool:
    return Volume.objects.filter(pk=volume.pk, state=Volume.State.DISCARDED).exists()


def _refuse_if_discarded(volume: Volume) -> None:
    if _is_discarded(volume):
        raise Conflict(f"{volume} was discarded.")
