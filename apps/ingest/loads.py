"""Starting loads."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

from django.core.files.uploadedfile import UploadedFile

from apps.documents.core.content import storable
from apps.ingest.models import Load
from apps.ingest.orders import Order
from apps.ingest.uploads import keep_upload, remove_upload
from apps.matters.errors import Refusal
from apps.matters.jobs import create_job, retry_job, run_job
from apps.matters.models import Job, Matter, User
from apps.matters.progress import Progress, silent
from apps.matters.writes import writing


def load_paths(
    matter: Matter,
    paths: list[Path],
    *,
    custodian: str = "",
    keep_duplicates: bool = False,
    dates: str = "",
    actor: User | None = None,
    progress: Progress = silent,
) -> Load:
    """Run a load to its end in this process. If the same load was interrupted, that one goes on."""
    labels, absolute = [storable(str(path)) for path in paths], [Order.encode(path) for path in paths]
    order = Order(labels, absolute, "", storable(custodian).strip(), keep_duplicates, dates)
    order.check(matter)
    for load in matter.loads.exclude(job__state=Job.State.DONE).select_related("job"):
        if Order.of(load.job) == order:
            finished = _run(load, actor, progress)
            # One that had read its inputs does not look at them again, and they may have changed since.
            if not load.all_read:
                return finished
    return _run(_create(matter, order, actor, send=False), actor, progress)


def load_uploads(
    matter: Matter,
    files: Sequence[UploadedFile],
    *,
    custodian: str = "",
    keep_duplicates: bool = False,
    dates: str = "",
    actor: User,
) -> Load:
    """Keep the files and leave the load to a worker."""
    labels = [storable(file.name or "upload") for file in files]
    order = Order(labels, [], keep_upload(matter, files), storable(custodian).strip(), keep_duplicates, dates)
    try:
        order.check(matter)
        return _create(matter, order, actor, send=True)
    except Exception:
        remove_upload(matter, order.upload)
        raise


def _run(load: Load, actor: User | None, progress: Progress) -> Load:
    if load.job.state == Job.State.FAILED:
        retry_job(load.job, actor=actor, send=False)
    job = run_job(load.job, progress)
    if job.state == Job.State.FAILED:
        raise Refusal(f"The load stopped; run it again to go on. {job.error}")
    return Load.objects.select_related("job").get(pk=load.pk)


def _create(matter: Matter, order: Order, actor: User | None, *, send: bool) -> Load:
    with writing(matter, actor) as write:
        job = create_job(write, "load", title=order.title, arguments=asdict(order), send=send)
        return Load.objects.create(matter=matter, job=job)
