"""What was produced, withheld and logged, and the sample for privilege, again from a pack."""

from collections import Counter
from itertools import pairwise

from pyroaring import BitMap

from apps.productions.core.outgoing import Form
from apps.productions.core.privilege_bound import most_left
from apps.reports.core.pack.funnel import for_review
from apps.reports.core.pack.tables import FINISHED, PRODUCTION, UNFINISHED, Documents, PrivilegeSample, Volume
from apps.reports.core.pack.working import Working
from apps.validation.core.drawing import draw_sample

# The names of the production's groups.
RESPONSIVE, WHOLE, REDACTED, SLIP_SHEETS = "responsive", "whole", "redacted", "slip sheets"
LOGGED_WITHHELD, LOGGED_REDACTED, REPLACED = "logged as withheld", "logged as redacted", "replaced"
SCREEN = "privilege screen"
# Subjects that are numbered, and have nothing but counts.
OVERRIDE, CLAWBACK, RELEASE = "override", "clawback", "release"


def work_privilege_sample(working: Working, sample: PrivilegeSample) -> None:
    subject, rows = sample.subject, working.sampled[sample.subject]
    if sample.state == UNFINISHED:
        working.sealed.append(subject)
        return
    frame = BitMap(sample.frame or ())
    working.check_drawn(subject, draw_sample(working.seed(subject), min(sample.size, len(rows) + 1), frame))
    working.check_count(subject, "frame_size", sample.frame_size, len(frame))
    working.check_count(subject, "size", sample.size, len(rows))
    read, found = sum(row.answer is not None for row in rows), sum(bool(row.answer) for row in rows)
    working.put(subject, {"read": read, "privileged": found})
    if sample.state == FINISHED:
        left = most_left(frame=len(frame), sample=read, found=found, confidence=sample.confidence)
        working.put(subject, {"most left": left})
    working.done["privilege sample"] += 1


def work_volume(working: Working, volume: Volume) -> None:
    counts = {form.value: len(getattr(volume, form)) for form in Form}
    working.put(volume.subject, {**counts, "documents": sum(counts.values())})
    working.check_count(volume.subject, "pages", volume.pages, volume.last - volume.first + 1)
    working.done["volume"] += 1


def work_production(working: Working) -> None:
    pack = working.pack
    names = (RESPONSIVE, WHOLE, REDACTED, SLIP_SHEETS, LOGGED_WITHHELD, LOGGED_REDACTED, REPLACED)
    responsive, whole, redacted, slips, withheld, in_part, replaced = (pack.group(PRODUCTION, name) for name in names)
    for review in pack.reviews:
        for number in ((for_review(pack) & review.yes) - responsive)[:1]:
            working.faults.append(
                f"Document {number} is coded yes in {review.subject}, but is not among the responsive."
            )
    _check_volumes(working, [whole - replaced, redacted - replaced, slips - replaced], BitMap(replaced))

    produced = whole | redacted
    figures = {
        "responsive": len(responsive),
        "responsive withheld": len((responsive - produced) & withheld),
        "responsive outstanding": len(responsive - produced - withheld),
        "responsive produced": len(responsive & produced),
        "others produced": len(produced - responsive),
        "produced": len(produced),
        "whole": len(whole),
        "redacted": len(redacted),
        "slip sheets": len(slips),
        "pages": sum(volume.pages for volume in pack.volumes),
        "logged": len(withheld | in_part),
        "logged as withheld": len(withheld),
        "withheld with a slip sheet": len(withheld & slips),
        "withheld in no volume": len(withheld - slips - produced),
        "withheld but out": len(withheld & produced),
        "logged as redacted": len(in_part),
        "redacted and out": len(in_part & redacted),
        "redacted but out whole": len(in_part & whole),
        "redacted and not out": len(in_part - produced),
        "slip sheets not logged": len(slips - withheld - in_part),
        "redactions not logged": len(redacted - in_part - withheld),
    }
    working.put(PRODUCTION, figures)
    if screen := pack.counts_of(SCREEN):
        working.check_count(SCREEN, "hits", screen["hits"], screen["decided"] + screen["waiting"])
    # Totals of the counts that nothing else in a pack bears on, so that one changed by itself shows.
    totals = Counter[str]()
    for row in pack.counts:
        if not row.subject.startswith("load "):
            totals[f"{row.subject.rstrip('0123456789 ')}: {row.name}"] += row.number
    working.put("totals", totals)


def _check_volumes(working: Working, standing: list[Documents], replaced: BitMap) -> None:
    """Where a document went out twice, the fuller form stands. A clawback's replacements are taken as stated."""
    volumes, taken = working.pack.volumes, replaced
    forms = {WHOLE: ("images", "native"), REDACTED: ("redacted",), SLIP_SHEETS: ("withheld",)}
    for (name, columns), stated in zip(forms.items(), standing, strict=True):
        found = BitMap().union(*(getattr(volume, column) for volume in volumes for column in columns)) - taken
        taken = taken | found
        for number in (found ^ BitMap(stated))[:1]:
            working.faults.append(
                f"The volumes and the documents “{name}” of {PRODUCTION} differ in document {number}."
            )
    for one, other in pairwise(sorted(volumes, key=lambda volume: (volume.prefix.lower(), volume.first))):
        if one.prefix.lower() == other.prefix.lower() and other.first <= one.last:
            working.faults.append(f"The Bates numbers of {one.subject} and {other.subject} overlap.")
