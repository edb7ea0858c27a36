"""Whether a finished study's runs are still those that the audit log vouches for."""

import hashlib
from collections.abc import Iterator

from apps.matters.models import Matter
from apps.reports.studies.models import Study


def digest_of_runs(study: Study) -> str:
    digest = hashlib.sha256(f"{study.document_set_id} {study.relevant_set_id}".encode())
    # Sorted here, since the databases collate differently.
    for method, seed in sorted(study.runs.values_list("method", "seed")):
        run = study.runs.get(method=method, seed=seed)
        arrays = [bytes(array) for array in (run.order, run.finds, run.kept)]
        digest.update(repr((method, seed, run.control, run.training, run.stop, *map(len, arrays))).encode())
        digest.update(b"".join(arrays))
    return digest.hexdigest()


def study_faults(matter: Matter) -> Iterator[str]:
    finished = list(Study.objects.filter(review__matter=matter).exclude(finished_at=None))
    entries = matter.audit_entries.filter(event="study.finished") if finished else []
    recorded = {entry.details["study"]: entry.details["digest"] for entry in entries}
    for study in finished:
        if recorded.get(study.pk) != digest_of_runs(study):
            yield f"The results of the study {study.name!r} were altered."
