"""Keeping each analysis of a matter in step with its documents."""

import logging
import shutil
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from django.conf import settings
from django.db.models import Max
from django.utils import timezone
from django.utils.module_loading import import_string
from filelock import AcquireReturnProxy, FileLock, Timeout
from more_itertools import chunked

from apps.analytics.core.editions import Edition, current_edition, edition_fault, publish
from apps.analytics.sharing import help_is_wanted, inviting, pause
from apps.documents.models import Document
from apps.documents.numbers import numbers_issued
from apps.ingest.core.machine import usual_extractors
from apps.ingest.core.seats import take_seat
from apps.matters.errors import Refusal
from apps.matters.helping import Turn
from apps.matters.models import Matter
from apps.matters.outages import log_failure, outage_behind
from apps.matters.progress import Progress, silent
from apps.search.saved.for_reviews import follow_loads

logger = logging.getLogger(__name__)

ROWS_A_QUERY = 1000
CHANGES_A_QUERY = 100


@dataclass(frozen=True)
class Analysis:
    name: str
    label: str
    build: str  # The dotted path of `function(work)`, which returns a Result.
    basis: str = ""  # That of `function(matter)`: a text that, when it changes, has the analysis made afresh.
    after: str = ""  # The analysis whose edition it reads.


# In the order in which one worker runs them.
ANALYSES: list[Analysis] = [
    Analysis("threads", "E-mail threads", "apps.analytics.threads.building.build"),
    Analysis("duplicates", "Near-duplicates", "apps.analytics.duplicates.building.build"),
    Analysis(
        "personal", "Personal data", "apps.analytics.personal.finding.build", "apps.analytics.personal.finding.basis"
    ),
    Analysis(
        "people", "Correspondents", "apps.analytics.people.building.build", "apps.analytics.people.building.basis"
    ),
    Analysis("concepts", "Concepts", "apps.analytics.concepts.space.build", "apps.analytics.concepts.space.basis"),
    Analysis("clusters", "Clusters", "apps.analytics.clusters.building.build", after="concepts"),
    Analysis(
        "topics", "Topics", "apps.analytics.topics.fitting.build", "apps.analytics.topics.fitting.basis", "concepts"
    ),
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

    def rows(self, stage: str, *columns: Any) -> Iterator[tuple[Any, ...]]:
        """The number and these columns, such as `text__content`, of each changed or new document in review."""
        total = self.count - self.first
        for numbers in chunked(self.changed, CHANGES_A_QUERY):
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


def last_revision(matter: Matter, edition: Edition | None) -> int:
    """An audit position. Read it before `changed_since`, so that a change between the two is seen again."""
    since = edition.revised if edition else 0
    return Document.objects.filter(matter=matter, revised__gt=since).aggregate(last=Max("revised"))["last"] or since


def changed_since(matter: Matter, edition: Edition | None) -> list[int]:
    """Of the documents that it covers, those revised, set aside or brought back since."""
    if not edition:
        return []
    revised = Document.objects.filter(matter=matter, revised__gt=edition.revised, number__lt=edition.count)
    return sorted(revised.values_list("number", flat=True))


def analyze(
    matter: Matter,
    progress: Progress,
    only: Collection[str] | None = None,
    *,
    afresh: bool = False,
    should_pause: Callable[[], bool] = bool,
) -> dict[str, str]:
    """Returns each analysis's summary, by its label. One that fails does not stop the rest, but ends in a Refusal.

    With `afresh` they start from nothing, and the old results serve until the new are whole. `should_pause` is asked
    after each that had work to do. When all are to catch up, idle workers may make some of them.
    """
    summaries, failures = {}, []
    chosen = [each for each in ANALYSES if not only or each.name in only]
    editions = {each.name: edition_of(matter, each.name) for each in chosen}
    with nullcontext(progress) if only or afresh else inviting(matter, progress) as progress:
        left = list(chosen)
        while left:
            if not (lease := _take_one(matter, left)):
                progress("Waiting for another worker's analysis", 0)
                pause()
                continue
            analysis, lock = lease
            failure = _failure_file(matter, analysis.name)
            with lock:
                before = edition_of(matter, analysis.name)
                try:
                    summaries[analysis] = _bring_up_to_date(matter, analysis, None if afresh else before, progress)
                except Exception as error:
                    if outage_behind(error):
                        raise  # No fault of the analysis. Its job is tried again.
                    logger.exception("The analysis %s of %s failed", analysis.name, matter.slug)
                    reason = str(error) if isinstance(error, Refusal) else f"{type(error).__name__}: {error}"
                    failures.append(f"{analysis.label} failed: {reason}")
                    failure.parent.mkdir(exist_ok=True)
                    failure.write_text(reason, errors="replace")
                else:
                    failure.unlink(missing_ok=True)
            if edition_of(matter, analysis.name) is not before and should_pause():
                break
    has_changed = any(edition_of(matter, name) is not edition for name, edition in editions.items())
    # A scope or an order that names an analysis was last run before it caught up, perhaps in a job that was cut off.
    if has_changed or matter.reviews.exclude(scope_trouble="").exists():
        follow_loads(matter, progress)
    if failures:
        raise Refusal(" ".join(failures))
    return {each.label: summaries[each] for each in chosen if each in summaries}


class _GiveWay(BaseException):
    """A job waits for this worker."""


def help_analyze(matter: Matter, place: Path, turn: Turn) -> bool:
    """Makes those that nobody is at. One that it drops or that fails is left to the worker that invited it."""

    def give_way(stage: str, done: int, total: int | None = None, failed: int = 0) -> None:
        if turn.is_needed_elsewhere():
            raise _GiveWay

    if not (seat := take_seat(settings.DATA_FOLDER / "seats", settings.EXTRACTORS or usual_extractors())):
        return False
    left, has_changed = list(ANALYSES), False
    with seat, suppress(_GiveWay):
        while left and help_is_wanted(place) and not turn.is_over():
            if not (lease := _take_one(matter, left)):
                pause()
                continue
            analysis, lock = lease
            with lock:
                before = edition_of(matter, analysis.name)
                try:
                    _bring_up_to_date(matter, analysis, before, give_way)
                except Exception as error:
                    log_failure(f"Help with the analysis {analysis.name} of {matter.slug}", error)
                    return False
                has_changed |= edition_of(matter, analysis.name) is not before
    if has_changed and not help_is_wanted(place):  # The other worker has paused or died.
        follow_loads(matter, silent)
    return bool(left) and help_is_wanted(place)


def failure_of(matter: Matter, name: str) -> str:
    """Why the analysis last failed, unless it has succeeded since."""
    try:
        return _failure_file(matter, name).read_text()
    except FileNotFoundError:
        return ""


def discard_analyses(matter: Matter) -> None:
    for analysis in ANALYSES:
        with _lock(matter, analysis):
            shutil.rmtree(analytics_folder(matter) / analysis.name, ignore_errors=True)


def analysis_faults(matter: Matter) -> Iterator[str]:
    """Results may rightly lag behind the documents, or not be made yet: only damage is a fault."""
    for analysis in ANALYSES:
        with _lock(matter, analysis):
            fault = edition_fault(analytics_folder(matter) / analysis.name)
            edition = edition_of(matter, analysis.name)
        if edition and edition.count > numbers_issued(matter):
            fault = "they cover more documents than the matter has"
        if fault:
            cure = f"`analyze {matter.slug} --only {analysis.name} --afresh` mends this."
            yield f"The results of the analysis {analysis.label!r} are damaged: {fault}. {cure}"


def _take_one(matter: Matter, left: list[Analysis]) -> tuple[Analysis, AcquireReturnProxy] | None:
    """Takes out of `left` the first that nobody is at and that rests on none still there, with its lock."""
    for analysis in left:
        if not any(each.name == analysis.after for each in left):
            with suppress(Timeout):
                lock = _lock(matter, analysis).acquire(blocking=False)
                left.remove(analysis)
                return analysis, lock
    return None


def _bring_up_to_date(matter: Matter, analysis: Analysis, before: Edition | None, progress: Progress) -> str:
    if not (count := numbers_issued(matter)):
        return "no documents"
    basis = import_string(analysis.basis)(matter) if analysis.basis else ""
    # An edition that is ahead of the database belongs to another history, as after restoring a backup.
    if before and (before.count > count or before.facts["basis"] != basis):
        before = None
    revised, changed = last_revision(matter, before), changed_since(matter, before)
    if before and (before.count, before.revised) == (count, revised):
        return before.facts["summary"]
    started = time.monotonic()
    result = import_string(analysis.build)(Work(matter, before, count, changed, progress))
    timing = {"made": timezone.now().isoformat(), "seconds": round(time.monotonic() - started, 1)}
    facts = result.facts | {"summary": result.summary, "basis": basis, "timing": timing}
    publish(analytics_folder(matter) / analysis.name, result.arrays, facts, count=count, revised=revised)
    return result.summary


def _failure_file(matter: Matter, name: str) -> Path:
    return analytics_folder(matter) / name / "failure.txt"


def _lock(matter: Matter, analysis: Analysis) -> FileLock:
    return FileLock(analytics_folder(matter) / f"{analysis.name}.lock")
