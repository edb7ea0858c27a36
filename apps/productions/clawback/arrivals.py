"""A sequestered document that a load brings again is sealed in that load's own transaction, so nothing ever sees it."""

from collections import defaultdict
from collections.abc import Sequence

from more_itertools import chunked

from apps.documents.bulk import rows_having
from apps.documents.models import Document
from apps.matters.writes import Write
from apps.productions.clawback.families import arrange_families, note_holder
from apps.productions.clawback.sealing import AT_ONCE, marks_of, seal
from apps.productions.models import SealedMark

Kind = SealedMark.Kind


def seal_returning(write: Write, numbers: Sequence[int]) -> None:
    matter = write.matter
    marks = SealedMark.objects.filter(sealed__sequestration__matter=matter)
    returning: dict[int, list[int]] = defaultdict(list)
    holders = []
    for some in chunked(numbers, AT_ONCE):
        documents = Document.objects.numbered(matter, some).exclude(state=Document.State.WITHDRAWN)
        own = {each.number: list(marks_of(each)) for each in documents.select_related("text")}
        values = {value for pairs in own.values() for _, value in pairs}
        known = defaultdict(list)
        for value, kind, *whose in rows_having(
            marks, "value", values, "kind", "sealed__sequestration", "sealed__number"
        ):
            known[kind, value].append(whose)
        for number, pairs in own.items():
            if matches := [whose for pair in pairs for whose in known[pair]]:
                returning[min(matches)[0]].append(number)
            else:
                holders += [(number, held) for _, value in pairs for _, held in known[Kind.HOLDER, value]]
    for holder, held in holders:
        note_holder(matter, holder, held)
    for sequestration in matter.sequestrations.filter(pk__in=returning):
        seal(write, sequestration, sorted(returning[sequestration.pk]), reloaded=True)
    if holders:
        write.audit("natives.sequestered", numbers=sorted({holder for holder, _ in holders}))
        arrange_families(write, [holder for holder, _ in holders])
