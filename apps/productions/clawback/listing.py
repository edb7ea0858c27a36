"""The documents of a clawback or a sequestration, as pages and the API list them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from pyroaring import BitMap

from apps.documents.models import Document
from apps.matters.errors import Refusal
from apps.matters.models import Matter
from apps.modeling.seeds.models import Seed
from apps.productions.checks.kin import rows_of
from apps.productions.clawback.notices import Appearance, appearances_of
from apps.productions.clawback.replacing import replacement_trouble, unredacted, whole_trouble
from apps.productions.models import Clawback, Correction, Relation, Sequestration

SEQUESTERED = "(sequestered)"


@dataclass(frozen=True)
class Line:
    number: int
    document: str
    title: str
    bates: str
    relation: Relation
    source: str
    treatment: str = ""
    unredacted: bool = False
    appearances: list[Appearance] = field(default_factory=list)


@dataclass(frozen=True)
class Delivery:
    correction: Correction
    trouble: str
    whole_trouble: str


def clawback_lines(clawback: Clawback) -> list[Line]:
    rows = list(clawback.documents.values_list("number", "relation", "source", "treatment"))
    found, waiting = appearances_of(clawback, (row[0] for row in rows)), unredacted(clawback)
    treatments = {number: treatment for number, *_, treatment in rows}
    return [
        replace(
            line,
            treatment=treatments[line.number],
            unredacted=line.number in waiting,
            appearances=found.get(line.number, []),
        )
        for line in _lines(clawback.matter, [row[:3] for row in rows], titles=True)
    ]


def offered_lines(sequestration: Sequestration) -> list[Line]:
    """With no titles: from the notice on, nobody is to read these."""
    return _lines(sequestration.matter, sequestration.offered, titles=False)


def deliveries_of(clawback: Clawback) -> list[Delivery]:
    corrections = clawback.corrections.select_related("volume")
    return [Delivery(each, replacement_trouble(each), whole_trouble(each.volume)) for each in corrections]


def numbers_by_id(lines: Iterable[Line], identifiers: Iterable[str]) -> dict[str, int]:
    known = {line.document: line.number for line in lines}
    if unknown := [each for each in identifiers if each not in known]:
        raise Refusal(f"{unknown[0][:80]!r} is not among the documents listed.")
    return known


def copied_as_seeds(sequestration: Sequestration) -> int:
    """How many seeds other matters took from its documents. Those are out of this matter's reach."""
    identifiers = sequestration.documents.filter(restored_at=None).values("identifier")
    return Seed.objects.filter(origin_matter=sequestration.matter, origin__in=identifiers).count()


def _lines(matter: Matter, rows: Sequence[Sequence[int | str | None]], *, titles: bool) -> list[Line]:
    numbers = BitMap(number for row in rows for number in row if isinstance(number, int))
    known: Mapping[object, tuple[str, str, str]] = {
        number: (SEQUESTERED, "", "")
        if state == Document.State.WITHDRAWN
        else (identifier, (subject or name) * titles, " to ".join(dict.fromkeys(filter(None, ends))))
        for number, state, identifier, subject, name, *ends in rows_of(
            matter, numbers, "state", "identifier", "subject", "name", "bates_begin", "bates_end"
        )
    }
    lines = [
        Line(int(number or 0), *known[number], Relation(str(relation)), "" if source is None else known[source][0])
        for number, relation, source in rows
    ]
    return sorted(lines, key=lambda line: (Relation.values.index(line.relation), line.number))
