"""How far each analysis has got."""

from dataclasses import dataclass
from datetime import datetime

from apps.analytics.analyses import ANALYSES, Analysis, edition_of, failure_of
from apps.analytics.scheduling import is_called_for, running_job
from apps.documents.models import Document
from apps.documents.numbers import numbers_issued
from apps.matters.models import Job, Matter

STATES = ("current", "behind", "none", "failed")


@dataclass(frozen=True)
class State:
    name: str
    label: str
    state: str
    summary: str
    covered: int
    documents: int
    changed: int  # Of those covered, how many have been revised since.
    made: datetime | None
    seconds: float | None
    failure: str


@dataclass(frozen=True)
class Status:
    analyses: list[State]
    job: Job | None
    is_due: bool  # A worker will start a job once no load is running.


def status_of(matter: Matter, name: str = "") -> Status:
    """Of every analysis, or of the one named."""
    documents = numbers_issued(matter)
    states = [_state(matter, analysis, documents) for analysis in ANALYSES if name in ("", analysis.name)]
    return Status(states, running_job(matter), is_called_for(matter))


def _state(matter: Matter, analysis: Analysis, documents: int) -> State:
    edition, failure = edition_of(matter, analysis.name), failure_of(matter, analysis.name)
    covered, facts, changed = min(edition.count, documents) if edition else 0, edition.facts if edition else {}, 0
    if edition:
        changed = Document.objects.filter(matter=matter, revised__gt=edition.revised, number__lt=covered).count()
    state = (
        "failed" if failure else "none" if not edition else "behind" if changed or covered < documents else "current"
    )
    timing = facts.get("timing", {})
    return State(
        name=analysis.name,
        label=analysis.label,
        state=state,
        summary=facts.get("summary", ""),
        covered=covered,
        documents=documents,
        changed=changed,
        made=datetime.fromisoformat(timing["made"]) if timing else None,
        seconds=timing.get("seconds"),
        failure=failure,
    )
