"""The audit log may never change, so what people wrote there about a sequestered document is hidden as it is shown."""

import json

from apps.matters.models import AuditEntry, Matter
from apps.productions.clawback.records import still_sealed
from apps.queues.models import Question

WRITTEN = ("text", "reason", "why", "description", "subject", "source", "name", "detail")


def mask_entries(matter: Matter, entries: list[AuditEntry]) -> None:
    if not (sealed := dict(still_sealed(matter).values_list("number", "identifier"))):
        return
    identifiers, asked = set(sealed.values()), [each.details.get("question") for each in entries]
    # An answer names only its question, whose row went into the sealed record.
    standing = {None, *Question.objects.filter(pk__in=filter(None, asked)).values_list("pk", flat=True)}
    for entry, question in zip(entries, asked, strict=True):
        details = entry.details
        document, number = details.get("document"), details.get("number")
        is_named = (isinstance(document, str) and document in identifiers) or (
            isinstance(number, int) and number in sealed
        )
        if is_named or question not in standing:
            entry.details_json = json.dumps(details | {name: "(sequestered)" for name in WRITTEN if name in details})
