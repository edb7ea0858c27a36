"""A step of a case, and which of a person's steps comes next."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import NamedTuple

from django.urls import reverse

from apps.matters.access import Access
from apps.modeling.models import Review

TITLES = {
    "load": "Load",
    "exceptions": "Mend exceptions",
    "cull": "Cull",
    "start": "Start a review",
    "people": "Add reviewers",
    "review": "Review",
    "complete": "Mark the collection complete",
    "certify": "Certify and close",
    "audit": "Audit",
    "privilege": "Check privilege",
    "redact": "Redact",
    "produce": "Produce",
    "log": "Log privileged documents",
    "disclose": "Disclose",
    # These are one person's work, or the lack of any, and no steps of the case.
    "questions": "Answer questions",
    "queue": "A queue waits for you",
    "idle": "Nothing waits for you",
    "finished": "Every step is done",
}


class State(StrEnum):
    DUE = "due"
    OPTIONAL = "optional"  # It is offered until a later step has begun.
    UNDER_WAY = "under way"
    LATER = "later"
    SKIPPED = "skipped"
    DONE = "done"


@dataclass(frozen=True)
class Step:
    name: str
    state: State
    summary: str = ""  # Where it stands, in a few words.
    page: str = ""
    action: str = ""  # The words on its button. Empty if this person can only wait.
    sentence: str = ""  # What to do, and why.
    posts_to: str = ""  # If its button needs no page.
    review: int | None = None  # Whose step it is, where a matter has several.

    @property
    def title(self) -> str:
        return TITLES[self.name]

    def of(self, review: Review) -> "Step":
        """Naming its review, where a matter has several."""
        named = {part: f"{review.name}: {words}" for part in ("summary", "sentence") if (words := getattr(self, part))}
        return replace(self, review=review.pk, **named)  # type: ignore[arg-type]


class Guide(NamedTuple):
    next: Step
    instead: list[Step]  # What may be done without it, up to the first step that is due.
    steps: list[Step]

    @property
    def offered(self) -> list[str]:
        """The pages that its buttons open."""
        return [step.page for step in (self.next, *self.instead) if step.action and not step.posts_to]


def most_pressing(steps: Sequence[Step], otherwise: Step) -> list[Step]:
    """Of one step as it stands in each review. What is optional in one does not hide what is under way in another."""
    first = min(steps, key=lambda step: list(State).index(step.state), default=otherwise)
    return [first, *_under_way(steps)] if first.state == State.OPTIONAL else [first]


def in_turn(steps: Sequence[Step]) -> list[Step]:
    """The optional steps before the first that is due, and that one or else what is under way."""
    offered = []
    for step in steps:
        if step.state in (State.DUE, State.OPTIONAL):
            offered.append(step)
        if step.state == State.DUE:
            return offered
    return offered + _under_way(steps)


def _under_way(steps: Sequence[Step]) -> list[Step]:
    return [step for step in steps if step.state == State.UNDER_WAY][:1]


def address(access: Access, name: str, *arguments: int, **query: str) -> str:
    return reverse(name, args=[access.matter.slug, *arguments], query=query or None)
