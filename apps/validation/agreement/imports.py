"""An import as a coder. Its file is read again, since the ledger lacks the values that changed nothing."""

from typing import Any

import numpy as np
from pyroaring import BitMap

from apps.coding.importing import decisions_in
from apps.documents.core.bitmaps import numbers_in
from apps.documents.sets import store_set, stored_set
from apps.matters.errors import Conflict, Refusal
from apps.matters.jobs import create_job, run_job
from apps.matters.models import Job
from apps.matters.progress import Progress
from apps.matters.writes import writing
from apps.modeling.models import Review
from apps.validation.core.calls import Calls
from apps.validation.models import ImportedValues

KIND = "read-import"
ROWS_AT_ONCE = 5000  # A longer file is left to a worker.


class StillReading(Conflict):
    def __init__(self, job: Job) -> None:
        super().__init__(f"The imported file is being read for its first comparison (job {job.pk}). Try again shortly.")
        self.job = job


def imported_calls(review: Review, imported: Job) -> Calls:
    stored = ImportedValues.objects.filter(job=imported, field=review.field_id)
    if not (values := stored.first()):
        job = _reading(review, imported)
        if not (values := stored.first()):
            raise Refusal(job.error) if job.error else StillReading(job)
    yes, no = stored_set(values.yes_id), stored_set(values.no_id)
    numbers = numbers_in(yes | no).astype(np.int64)
    return Calls(numbers, np.isin(numbers, numbers_in(yes)), np.zeros(len(numbers), np.int64))


def read_import(job: Job, progress: Progress) -> dict[str, Any]:
    imported, field = job.matter.jobs.get(pk=job.arguments["import"]), job.arguments["field"]
    said = {True: BitMap(), False: BitMap()}
    try:
        for done, row in enumerate(decisions_in(imported), 1):
            for decision in row:
                if decision.field_id == field:
                    said[bool(decision.value)].add(decision.number)
            progress("Reading the imported file", done, imported.result["rows"])
    except FileNotFoundError as error:
        raise Refusal(f"{imported.title} is no longer in the data folder. Import it again to compare it.") from error
    with writing(job.matter, None) as write:
        sets = {"yes_id": store_set(job.matter, said[True]), "no_id": store_set(job.matter, said[False])}
        if ImportedValues.objects.get_or_create(job=imported, field_id=field, defaults=sets)[1]:
            write.audit("import.read", job=imported.pk, field=field, **sets)
    return {"values": len(said[True]) + len(said[False])}


def _reading(review: Review, imported: Job) -> Job:
    arguments, short = {"import": imported.pk, "field": review.field_id}, imported.result["rows"] <= ROWS_AT_ONCE
    with writing(review.matter, None) as write:
        begun = next((job for job in review.matter.jobs.filter(kind=KIND) if job.arguments == arguments), None)
        job = begun or create_job(write, KIND, title=f"Read {imported.title}", arguments=arguments, send=not short)
    return run_job(job) if short else job
