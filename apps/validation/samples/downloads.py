"""A sample's figures, its documents and a control set's cut-offs, as spreadsheets."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

from django.http import HttpResponseBase
from more_itertools import chunked

from apps.documents.numbers import documents_numbered
from apps.documents.spreadsheets import table_response
from apps.matters.errors import Conflict, Refusal
from apps.matters.models import User
from apps.matters.writes import writing
from apps.validation.decisions import AT_ONCE
from apps.validation.models import Sample
from apps.validation.samples.ending import progress_of
from apps.validation.samples.looks import measured
from apps.validation.samples.results import changed_since, result_of
from apps.validation.samples.wording import REPEATED_LOOKS, sentence_of

TABLES = ("result", "documents", "cut-offs")
NO_INTERVAL = (None, None, None)


def download(sample: Sample, table: str, *, actor: User) -> HttpResponseBase:
    if table not in TABLES:
        raise Refusal(f"The table is one of {', '.join(TABLES)}.")
    if sample.counts is None:
        raise Conflict(f"{sample} has no result.")
    if table == "cut-offs" and not sample.looks.exists():
        raise Conflict(f"No ranking has been measured against {str(sample).lower()}.")
    rows = list({"result": _result, "documents": _documents, "cut-offs": _cut_offs}[table](sample))
    with writing(sample.review.matter, actor) as write:
        write.audit("sample_table.downloaded", sample=sample.pk, table=table)
    return table_response(f"{sample} {table}", rows, "csv")


def _result(sample: Sample) -> Iterator[list[Any]]:
    yield ["Figure", "Value", "Low", "High"]
    if result := result_of(sample):
        yield from (["Drawn from", result.frame], ["Sampled", result.sample], ["Relevant in sample", result.relevant])
        for name, interval in (("Relevant", result.count), ("Share relevant", result.share), ("Recall", result.recall)):
            if interval:
                yield [name, interval.estimate, interval.low, interval.high]
    if sample.found is not None:
        yield ["Found before the draw", sample.found]
    yield from (["Confidence", sample.confidence], ["Seed", sample.seed], ["Seed agreed", sample.seed_agreed])
    yield ["Frame", sample.frame_id]
    yield ["In words", sentence_of(sample, progress_of(sample))]


def _documents(sample: Sample) -> Iterator[list[Any]]:
    yield ["Draw", "Number", "Id", "Subject or name", "Relevant", "Source of the answer", "Changed since to"]
    answers, changed = {row[0]: row[1:] for row in sample.answers or []}, changed_since(sample)
    parts = chunked(sample.queue.drawn, AT_ONCE)
    documents = chain.from_iterable(documents_numbered(sample.review.matter, part) for part in parts)
    for turn, document in enumerate(documents, 1):
        answer = answers.get(document.number, (None, "withdrawn"))
        yield [turn, document.number, document.identifier, document.title, *answer, changed.get(document.number)]


def _cut_offs(sample: Sample) -> Iterator[list[Any]]:
    figures = [f"{name}, {part}" for name in ("Precision", "Recall", "F1") for part in ("low", "estimate", "high")]
    yield ["Look", "Round", "Top (%)", "Score", "Documents", "Control documents", "Relevant among those", *figures]
    for count, look in enumerate(sample.looks.all(), 1):
        for row in measured(look):
            bounds = chain.from_iterable(each or NO_INTERVAL for each in (row.precision, row.recall, row.f1))
            cut = row.cut_off
            yield [count, look.round, cut.depth, cut.points, cut.documents, row.sampled, row.relevant, *bounds]
    yield from ([], [REPEATED_LOOKS])
