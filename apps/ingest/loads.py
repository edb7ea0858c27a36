"""Starting loads. `options` are always fields of `Order`, such as `custodian`."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.core.files.uploadedfile import UploadedFile

from apps.documents.core.content import storable
from apps.ingest.models import Load, Upload
from apps.ingest.orders import Order
from apps.ingest.passwords import keep_passwords
from apps.ingest.server_folders import label_of, under_root
from apps.ingest.transfers import complete_upload, hand_over
from apps.ingest.uploads import keep_upload, remove_upload
from apps.matters.errors import Conflict, Refusal
from apps.matters.jobs import create_job, retry_job, run_job
from apps.matters.models import Job, Matter, User
from apps.matters.progress import Progress, silent
from apps.matters.writes import writing


def load_paths(
    matter: Matter,
    paths: list[Path],
    *,
    passwords: Sequence[str] = (),
    actor: User | None = None,
    progress: Progress = silent,
    **options: Any,
) -> Load:
    """Run a load to its end in this process. If the same load was interrupted, that one goes on."""
    labels, absolute = [storable(str(path)) for path in paths], [Order.encode(path) for path in paths]
    order = _order(labels, absolute, with_passwords=bool(passwords), **options)
    order.check(matter)
    for load in matter.loads.filter(withdrawal=None).exclude(job__state=Job.State.DONE).select_related("job"):
        if Order.of(load.job) == order:
            keep_passwords(load.job, passwords)
            finished = _run(load, actor, progress)
            # One that had read its inputs does not look at them again, and they may have changed since.
            if not load.all_read:
                return finished
    return _run(_create(matter, order, actor, send=False, passwords=passwords), actor, progress)


@contextmanager
def ordering(
    matter: Matter,
    *,
    files: Sequence[UploadedFile] = (),
    upload: Upload | None = None,
    paths: Sequence[str] = (),
    **options: Any,
) -> Iterator[Order]:
    """An order for files sent with the request, a finished upload, or paths under the server's load folder.

    If it is then refused, files sent with the request are dropped. An upload is kept, so it need not be sent again.
    """
    if sum(map(bool, (files, upload, paths))) != 1:
        raise Refusal("Give one of these: files, an upload, or paths on the server.")
    if paths:
        found = [under_root(path) for path in paths]
        yield _order(list(map(label_of, found)), list(map(Order.encode, found)), from_root=True, **options)
    elif upload:
        complete_upload(upload)
        yield _order(upload.labels, [], upload=upload.name, **options)
    else:
        name = keep_upload(matter, files)
        try:
            yield _order([storable(file.name or "upload") for file in files], [], upload=name, **options)
        except Exception:
            remove_upload(matter, name)
            raise


def start_load(matter: Matter, order: Order, *, actor: User | None, checked: bool = False) -> Load:
    """Leave the load to a worker."""
    if not checked:
        order.check(matter)
    return _create(matter, order, actor, send=True)


def _order(labels: list[str], paths: list[str], *, custodian: str = "", **options: Any) -> Order:
    return Order(labels, paths, custodian=storable(custodian).strip(), **options)


def _run(load: Load, actor: User | None, progress: Progress) -> Load:
    if load.job.state == Job.State.FAILED:
        retry_job(load.job, actor=actor, send=False)
    job = run_job(load.job, progress)
    if job.state == Job.State.FAILED:
        raise Refusal(f"The load stopped; run it again to go on. {job.error}")
    return Load.objects.select_related("job").get(pk=load.pk)


def _create(matter: Matter, order: Order, actor: User | None, *, send: bool, passwords: Sequence[str] = ()) -> Load:
    with writing(matter, actor) as write:
        if order.upload and matter.jobs.filter(arguments__upload=order.upload).exists():
            raise Conflict("That upload is being loaded already.")
        hand_over(order.upload)
        job = create_job(write, "load", title=order.title, arguments=asdict(order), send=send)
        keep_passwords(job, passwords)
        return Load.objects.create(matter=matter, job=job)
