"""Keeping each analysis of a matter in step with its documents."""

import shutil
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from django.db.models import Max
from django.utils.module_loading import import_string
from filelock import FileLock

from apps.analytics.core.editions import Edition, current_edition, publish
from apps.documents.models import Document
from apps.documents.viewing import numbers_issued
from apps.matters.models import Matter
from apps.matters.progress import Progress

ROWS_A_QUERY = 1000
CHANGES_A_QUERY = 100


@dataclass(frozen=True)
class Analysis:
    name: str
    label: str
    build: str  # The dotted path of `function(work)`, which returns a Result.
    basis: str = ""  # That of `function(matter)`: a text that, when it changes, has the analysis made afresh.


# In the order in which they run. Each may read the editions of those before it.
ANALYSES: list[Analysis] = [
    # threads
    # near-duplicates
    # personal data
    # people
    Analysis("concepts", "Concepts", "apps.analytics.concepts.space.build", "apps.analytics.concepts.space.basis"),
    # clusters
    # topics
]


@dataclass(frozen=True)
class Result:
    arrays: Mapping[str, np.ndarray]  # One that is the earlier edition's own object is not written again.
    summary: str  # For people, such as "1,204 threads".
    facts: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Work:
    """What an analysis has to catch up on."""

    matter: Matter
    before: Edition | None
    count: int
    changed: list[int]  # Of the documents that `before` covers, those revised, set aside or brought back since.
    progress: Progress

    @property
    def first(self) -> int:
        return self.before.count if self.before else 0

    def rows(self, stage: str, *columns: str) -> Iterator[tuple[Any, ...]]:
        """The number and these columns, such as `text__content`, of each changed or new document in review."""
        changed, total = iter(self.changed), self.count - self.first
        while numbers := list(islice(changed, CHANGES_A_QUERY)):
            documents = Document.objects.numbered(self.matter, numbers).order_by("pk")
            yield from documents.filter(state=Document.State.LIVE).values_list("number", *columns)
        for start in range(self.first, self.count, ROWS_A_QUERY):
            self.progress(stage, start - self.first, total)
            documents = Document.objects.of(self.matter, start, min(start + ROWS_A_QUERY, self.count))
            yield from documents.filter(state=Document.State.LIVE).values_list("number", *columns).iterator(50)
        self.progress(stage, total, total)


def analytics_folder(matter: Matter) -> Path:
    return matter.folder / "analytics"


def edition_of(matter: Matter, name: str) -> Edition | None:
    """None until that analysis has run. It may not cover the newest documents."""
    return current_edition(analytics_folder(matter) / name)


def analyze(matter: Matter, progress: Progress, only: list[str] | None = None) -> dict[str, str]:
    """Returns each analysis's summary, by its label."""
    chosen = [analysis for analysis in ANALYSES if not only or analysis.name in only]
    return {analysis.label: _bring_up_to_date(matter, analysis, progress) for analysis in chosen}


def discard_analyses(matter: Matter) -> None:
    for analysis in ANALYSES:
        with _lock(matter, analysis):
            shutil.rmtree(analytics_folder(matter) / analysis.name, ignore_errors=True)


def _bring_up_to_date(matter: Matter, analysis: Analysis, progress: Progress) -> str:
    with _lock(matter, analysis):
        before, count = edition_of(matter, analysis.name), numbers_issued(matter)
        basis = import_string(analysis.basis)(matter) if analysis.basis else ""
        # An edition that is ahead of the database belongs to another history, as after restoring a backup.
        if before and (before.count > count or before.facts["basis"] != basis):
            before = None
        revisions = Document.objects.filter(matter=matter, revised__gt=before.revised if before else 0)
        revised = revisions.aggregate(last=Max("revised"))["last"] or (before.revised if before else 0)
        if before and (before.count, before.revised) == (count, revised):
            return before.facts["summary"]
        changed = sorted(revisions.filter(number__lt=before.count).values_list("number", flat=True)) if before else []
        result = import_string(analysis.build)(Work(matter, before, count, changed, progress))
        facts = result.facts | {"summary": result.summary, "basis": basis}
        publish(analytics_folder(matter) / analysis.name, result.arrays, facts, count=count, revised=revised)
    return result.summary


def _lock(matter: Matter, analysis: Analysis) -> FileLock:
    return FileLock(analytics_folder(matter) / f"{analysis.name}.lock")
