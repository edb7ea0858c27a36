"""For `verify`: the redactions on record are those that the audit log tells of, and their pages are still there."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from apps.matters.models import Matter
from apps.productions.imaging.images import image_path
from apps.productions.models import Markup, Redaction
from apps.productions.redaction.changing import marks_digest
from apps.productions.redaction.workings import is_stale

EVENTS = ("redaction.added", "redaction.removed", "redaction.confirmed")


def redaction_faults(matter: Matter) -> Iterator[str]:
    logged = {entry.position: entry.details for entry in matter.audit_entries.filter(event__in=EVENTS).iterator()}
    last = max(logged, default=0)  # Whatever is changed while this runs is left for the next time.
    for markup in Markup.objects.filter(matter=matter).select_related("document").defer("passages").iterator(200):
        redactions, name = list(markup.redactions.all()), markup.document.identifier
        made = defaultdict[int, list[Redaction]](list)
        for each in redactions:
            made[each.made].append(each)
        removed = Counter(each.removed for each in redactions if each.removed is not None)
        for position in sorted({*made, *removed}):
            if (entry := logged.pop(position, None)) is None:
                if position <= last or not matter.audit_entries.filter(position=position, event__in=EVENTS).exists():
                    yield f"A change to the redactions of {name} is not in the audit log."
            elif (entry["marks"], entry["removed"]) != (marks_digest(made[position]), removed[position]):
                yield f"The redactions of {name} are not those that audit entry {position} tells of."
        if markup.count != len(redactions) - removed.total() and max([0, *made, *removed]) <= last:
            yield f"The count of the redactions of {name} is wrong."
        # Stale ones are made again on new pages, as after a sequestration, which deletes the old.
        is_current = markup.count and not is_stale(markup.document, markup)
        if is_current and not markup.by_cell and not image_path(matter, markup.source).exists():
            yield f"The pages on which {name} was redacted are missing."
    for position, entry in logged.items():
        yield f"The redactions of {entry['document']} that audit entry {position} tells of are not on record."
