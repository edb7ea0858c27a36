"""Findings as JSON, kept from the job that checks a release or replacement pages until someone acts on them."""

from collections.abc import Sequence
from typing import NamedTuple

from pyroaring import BitMap

from apps.documents.sets import store_set, stored_set
from apps.matters.models import Matter
from apps.productions.checks.checking import query_of_set
from apps.productions.core.findings import Finding

Kept = list[dict[str, str]]


class Obstacle(NamedTuple):
    finding: Finding
    query: str


def keep_findings(matter: Matter, findings: Sequence[Finding]) -> Kept:
    return [
        {"rule": each.rule, "detail": each.detail}
        | {"documents": store_set(matter, each.documents), "sources": store_set(matter, each.sources)}
        for each in findings
    ]


def read_findings(kept: Kept) -> list[Finding]:
    """As far as an override needs them: each has all its causes under its first document."""
    findings = []
    for each in kept:
        documents, sources = (BitMap(stored_set(each[name])) for name in ("documents", "sources"))
        findings.append(Finding(each["rule"], documents, {documents.min(): sources}, each["detail"]))
    return findings


def obstacles_in(kept: Kept) -> list[Obstacle]:
    return list(map(Obstacle, read_findings(kept), (query_of_set(each["documents"]) for each in kept)))
