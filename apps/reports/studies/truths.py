"""The right answers that a study is run against: a field that is fully coded, or qrels."""

from dataclasses import dataclass
from typing import BinaryIO, cast

from django.core.files.uploadedfile import UploadedFile
from pyroaring import BitMap

from apps.coding.models import UNTAUGHT, Decision, Field
from apps.documents.models import Document
from apps.documents.numbers import numbers_for_review
from apps.ingest.core.tables import UnreadableTable
from apps.matters.core.rounding import counted
from apps.matters.errors import Refusal
from apps.matters.models import Matter
from apps.reports.core.qrels import folded, read_qrels
from apps.search.saved.freezing import freeze
from apps.search.terms.coded import check_field, coded_in

MOST_BYTES = 30 << 20
NAMED = 5


@dataclass(frozen=True)
class Truth:
    documents: BitMap
    relevant: BitMap
    source: str
    notes: list[str]


def coded_truth(matter: Matter, field: Field, search: int | None) -> Truth:
    check_field(matter, field)
    documents, where = _documents(matter, search)
    coded = coded_in(field, documents)
    if uncoded := documents - coded.relevant - coded.not_relevant:
        examples = Document.objects.numbered(matter, list(uncoded[:NAMED])).order_by("pk")
        raise Refusal(
            f"{field} is not fully coded: it has no value for {len(uncoded):,} of the {len(documents):,} documents in"
            f" {where} ({_some([each.identifier for each in examples], len(uncoded))}). Code those, choose a saved"
            " search that leaves them out, or upload qrels."
        )
    in_bulk = field.codings.filter(decision__how__in=(*UNTAUGHT, Decision.How.BULK_TRAINING))
    notes = []
    if unread := len(BitMap(in_bulk.values_list("number", flat=True).iterator(10_000)) & documents):
        notes.append(
            f"The values of {counted(unread, 'document')} were set in bulk. If a search or a model chose them,"
            " the study favours methods like it."
        )
    return Truth(documents, coded.relevant, f"the coding of {field} in {where}", notes)


def qrels_truth(matter: Matter, file: UploadedFile, search: int | None, *, topic: str, listed_only: bool) -> Truth:
    if (file.size or 0) > MOST_BYTES:
        raise Refusal(f"Qrels may be up to {MOST_BYTES >> 20} MB. Keep only the lines of one topic.")
    try:
        qrels = read_qrels(cast(BinaryIO, file.file))
    except UnreadableTable as error:
        raise Refusal(f"{file.name} cannot be used. {error}") from error
    topic = _topic(list(qrels.topics), folded(topic), file.name or "")
    judged = qrels.topics[topic]
    numbers = numbers_named(matter, set(judged))
    listed = BitMap(numbers.values())
    relevant = BitMap(number for name, number in numbers.items() if judged[name])
    if torn := [name for name, number in numbers.items() if number in relevant and not judged[name]]:
        raise Refusal(f"{file.name} has {torn[0]} as not relevant, and in another letter case as relevant.")
    if not listed:
        raise Refusal(f"No id in {file.name} is that of a document in this matter: {_some(list(judged))}.")
    documents, where = _documents(matter, search)
    notes = []
    if qrels.titles:
        notes.append(f"Left out as a title or heading: {_some([f'“{line}”' for line in qrels.titles])}.")
    if absent := [name for name in judged if name not in numbers]:
        lost = sum(judged[name] for name in absent)
        notes.append(f"Not in this matter: {counted(len(absent), 'id')}, {lost:,} of them relevant ({_some(absent)}).")
    if outside := listed - documents:
        notes.append(f"Set aside or outside {where}: {counted(len(outside), 'listed document')}.")
    if listed_only:
        documents &= listed
    elif unlisted := documents - listed:
        notes.append(f"Taken as not relevant: {counted(len(unlisted), 'document')} that the file does not list.")
    return Truth(documents, relevant & documents, f"topic {topic} of {file.name}, in {where}", notes)


def _documents(matter: Matter, search: int | None) -> tuple[BitMap, str]:
    documents = numbers_for_review(matter)
    if search is None:
        return documents, "the matter"
    selection = freeze(matter, search, keep=False)
    return documents & BitMap(selection.documents), f"the saved search “{selection.name}”"


def _topic(topics: list[str], typed: str, name: str) -> str:
    matching = [topic for topic in topics if typed in ("", topic)]
    if len(matching) != 1:
        fault = f"no topic “{typed}”" if typed else f"{len(topics):,} topics"
        raise Refusal(f"{name} has {fault}. Name one of: {_some(topics, most=30)}.")
    return matching[0]


def numbers_named(matter: Matter, names: set[str]) -> dict[str, int]:
    """By id as written. Letter case counts only where the matter has ids that differ in nothing else."""
    wanted = {folded(name) for name in names}
    alike: dict[str, dict[str, int]] = {}
    for identifier, number in Document.objects.of(matter).values_list("identifier", "number").iterator(10_000):
        if folded(identifier) in wanted:
            alike.setdefault(folded(identifier), {})[identifier] = number
    numbers = {}
    for name in names:
        forms = alike.get(folded(name), {})
        if name in forms or len(forms) == 1:
            numbers[name] = forms[name] if name in forms else next(iter(forms.values()))
    return numbers


def _some(names: list[str], total: int = 0, *, most: int = NAMED) -> str:
    more = (total or len(names)) - len(names[:most])
    return ", ".join(name[:80] for name in names[:most]) + (f" and {more:,} more" if more else "")
