"""An audit's figures and documents as spreadsheets."""

from collections.abc import Iterator
from typing import Any

from django.http import HttpResponseBase

from apps.documents.spreadsheets import check_format, table_response
from apps.matters.errors import Conflict
from apps.matters.models import User
from apps.matters.writes import writing
from apps.validation.audits.findings import listed, report_of, rows_of
from apps.validation.models import BlindAudit

LISTS = ("misses", "disagreements", "sample")
TABLES = ("figures", *LISTS)


def download(audit: BlindAudit, user: User, *, table: str, format: str) -> HttpResponseBase:
    check_format(format)
    if audit.state != BlindAudit.State.FINISHED:
        raise Conflict(f"{audit} is {audit.get_state_display().lower()}, and has no result.")
    rows = list(_figures(audit) if table == "figures" else _documents(audit, listed(audit, user, table)))
    with writing(audit.review.matter, user) as write:
        write.audit("blind_audit.downloaded", review=audit.review_id, audit=audit.number, table=table)
    return table_response(f"{audit} {table}", rows, format)


def _figures(audit: BlindAudit) -> Iterator[list[Any]]:
    yield ["Stage", "Figure", "Low", "Estimate", "High", "Confidence", "Documents", "Sampled", "Judged relevant"]
    for finding in report_of(audit).findings:
        stage = finding.result.get_stage_display()
        for name, figure in (("Recall", finding.recall), ("Precision", finding.precision), ("Missed", finding.missed)):
            yield [stage, name, *(figure or [None] * 3), audit.confidence]
        for line in finding.strata:
            name = f"Relevant among: {line.stratum.get_kind_display().lower()}"
            counts = [line.stratum.frame_size, len(line.stratum.drawn), line.hits]
            yield [stage, name, *line.relevant, audit.confidence, *counts]


def _documents(audit: BlindAudit, numbers: list[int]) -> Iterator[list[Any]]:
    yield ["Id", "Subject or name", "Stratum", "Auditor", "Relevant, blind", "Miss", "Adjudicator", "Ruling"]
    for row in rows_of(audit, numbers):
        named = [row.document.identifier, row.document.title, row.stratum.get_kind_display()]
        yield [*named, row.auditor, row.relevant, row.is_miss, row.adjudicator, row.ruling]
