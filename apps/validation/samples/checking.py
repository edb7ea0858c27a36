"""For `verify`: every sample is drawn again, and its record is held against the audit log."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from pyroaring import BitMap

from apps.coding.holding_out import held_out
from apps.documents.sets import stored_set
from apps.matters.models import Matter
from apps.validation.core.drawing import draw_sample
from apps.validation.models import Sample
from apps.validation.samples.records import draw_record, end_record, look_record


def sample_faults(matter: Matter) -> Iterator[str]:
    audited: dict[int, list[dict[str, Any]]] = defaultdict(list)
    for entry in matter.audit_entries.filter(event__startswith="sample.").order_by("position"):
        audited[entry.details["sample"]].append(entry.details)
    for sample in Sample.objects.filter(review__matter=matter).select_related("queue", "review"):
        name = f"{sample} of {sample.review.name!r}"
        records = [draw_record(sample), *([end_record(sample)] if sample.ended_at else [])]
        if audited.pop(sample.pk, []) != [*records, *map(look_record, sample.looks.all())]:
            yield f"{name} does not match the audit log."
        try:
            if draw_sample(sample.seed, sample.size, stored_set(sample.frame_id)) != sample.queue.drawn:
                yield f"{name} is not what its seed draws from its frame."
        except ValueError:
            yield f"{name} cannot be drawn again: its frame is damaged."
        if sample.kind == Sample.Kind.CONTROL and not BitMap(sample.queue.drawn) <= held_out(sample.review.field_id):
            yield f"{name} is not held out of training."
    yield from (f"The sample with id {pk} is in the audit log, but its record is gone." for pk in audited)
