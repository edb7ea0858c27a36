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
    unfinished = matter.loads.filter(all_read=False).select_related("job")
    load = next((load for load in unfinished if Order.of(load.job) == order), None)
    if load is None:
        load = _create(matter, order, actor, send=False)
    elif load.job.state == Job.State.FAILED:
        retry_job(load.job, actor=actor, send=False)
    job = run_job(load.job, progress)
    if job.state == Job.State.FAILED:
        raise Refusal(f"The load stopped; run it again to go on. {job.error}")
    return Load.objects.select_related("job").get(pk=load.pk)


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


def _create(matter: Matter, order: Order, actor: User | None, *, send: bool) -> Load:
    with writing(matter, actor) as write:
        job = create_job(write, "load", title=order.title, arguments=asdict(order), send=send)
        return Load.objects.create(matter=matter, job=job)
