"""The job that makes a pack. It keeps none that does not verify."""

from io import BytesIO
from typing import Any

from apps.documents.core.disk import durable_file
from apps.matters.errors import Refusal
from apps.matters.models import Job
from apps.matters.progress import Progress
from apps.matters.writes import writing
from apps.productions.privilege.log import logged_claims
from apps.reports.core.pack.assembling import assemble
from apps.reports.core.pack.container import MOST_BYTES, MOST_FILES, fingerprint_of, sha256, write_zip
from apps.reports.core.pack.sheets import BadPack
from apps.reports.core.pack.verifying import check_data
from apps.reports.pack.gathering import gather
from apps.reports.pack.models import DisclosurePack
from apps.reports.pack.packs import MADE, refuse_while_loading
from apps.search.indexing import current_index

STEPS = 3


def make_pack(job: Job, progress: Progress) -> dict[str, Any]:
    record = DisclosurePack.objects.select_related("matter").get(job=job)
    if not record.sha256:
        try:
            _make(record, progress)
        except BadPack as fault:
            raise Refusal(
                f"The records do not agree, so no pack was made. {fault} Run `verify {job.matter.slug}`."
            ) from fault
    return {"pack": record.number}


def _make(record: DisclosurePack, progress: Progress) -> None:
    matter = record.matter
    refuse_while_loading(matter)
    # These need the search index. If it is broken they ask for another, which cannot be done inside the snapshot.
    logged_claims(matter)
    if matter.privilege_screens.exists():
        current_index(matter)
    progress("Reading the matter", 0, STEPS)
    pack = gather(matter, included=record.included, left_out=record.left_out)
    progress("Working out the figures and typesetting", 1, STEPS)
    files, made_on = assemble(pack), pack.matter[0].made_on
    record.interim = any(not review.closed_on for review in pack.reviews)
    del pack
    if sum(map(len, files.values())) > MOST_BYTES or len(files) >= MOST_FILES:
        raise Refusal(f"The pack would hold over {MOST_BYTES >> 20:,} MiB. Leave some reviews out of it.")
    progress("Verifying", 2, STEPS)
    if faults := check_data(files)[1]:
        raise BadPack(faults[0])

    write_zip(zipped := BytesIO(), files, made_on)
    with durable_file(record.path) as file:  # Nothing serves it until its hash is on record.
        file.write(content := zipped.getvalue())
    record.sha256, record.fingerprint, record.size = sha256(content), fingerprint_of(files), len(content)
    with writing(matter, record.created_by) as write:
        record.save()
        write.audit(MADE, **record.record)
