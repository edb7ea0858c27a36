"""What the dashboard says in words: where the review stands, and what to do next."""

from dataclasses import dataclass
from enum import StrEnum

from apps.matters.core.rounding import about, at_least, at_most, between, chosen, counted, likely, percent, precisely
from apps.validation.certificates.standing import CertificateStatus, Stage
from apps.validation.core.intervals import Interval

ENOUGH_HITS = 3
WIDEST = 4  # A range whose ends differ by a greater factor is wide.


class Action(StrEnum):
    LOAD = "load"
    REVIEW = "review"
    COMPLETE = "complete"
    CLOSE = "close"
    REOPEN = "reopen"
    PROTOCOL = "protocol"


@dataclass(frozen=True)
class Step:
    action: Action
    sentence: str


BY_PROTOCOL = Step(
    Action.PROTOCOL,
    "This review's protocol ends at a cut-off and is validated by an elusion test, so it has no random draws or "
    "forecast. Only what a person has read is counted here.",
)


def has_estimate(status: CertificateStatus) -> bool:
    """With no hit the likeliest recall is 100% however little was read, and after one or two early ones it is wild."""
    if status.estimate is None or not status.relevant:
        return False
    if status.estimate == 1 and not status.may_stop:  # Every hit came early, and too few draws have followed.
        return False
    hits, narrow = status.hits, status.relevant.high <= WIDEST * status.relevant.low
    return status.may_stop or hits >= (1 if narrow else ENOUGH_HITS)


def verdict(status: CertificateStatus, sought: str) -> str:
    closed = status.stage == Stage.CLOSED
    finding = _finding(status, sought, closed)
    if status.bound is not None and status.provisos:
        finding = f"{finding} {status.provisos}"
    if closed:
        return f"{finding} The review is closed{'' if status.may_stop else ', with its target not certified'}."
    if status.may_stop:
        return f"{finding} You may stop."
    if status.relevant or status.bound is not None:
        return f"{finding} Keep reviewing: {chosen(status.target)} is not yet certified."
    return finding


def _finding(status: CertificateStatus, sought: str, closed: bool) -> str:
    are, confidence = "were" if closed else "are", f"with {chosen(status.confidence)} confidence"
    if status.stage == Stage.OFF:
        return "Recall is not being measured, because this review's certificate is switched off."
    if status.may_stop and not status.unread:
        which = "document in scope" + " that can be opened" * (status.read < status.documents)
        found = f"{status.found:,} {'was' if status.found == 1 else 'were'}" if status.found else "none was"
        return f"Every {which} has been read, and {found} {sought}."
    if not status.found and status.most_relevant is not None:
        most = f"there are at most {status.most_relevant:,}" if status.most_relevant else "there is none"
        return f"No {sought} document has been found; {confidence}, {most}."
    if status.bound is not None:
        bound = f"At least {at_least(status.bound, status.target)} of the {sought} documents {are} found, {confidence}"
        if status.estimate is not None and has_estimate(status):
            return f"{bound}; the best estimate is {likely(status.estimate)}."
        return f"{bound}."
    if status.relevant and status.found:
        low, high = at_least(status.found / status.relevant.high), at_most(status.found / status.relevant.low)
        if status.estimate is not None and has_estimate(status):
            rough = likely(status.estimate)
            rough = rough.capitalize() if rough.startswith("over") else f"Roughly {rough}"
            return f"{rough} of the {sought} documents {are} found, but it could be anywhere from {low} to {high}."
        return f"Anywhere from {low} to {high} of the {sought} documents {are} found: too few draws are in to say more."
    if closed:
        return "There was no evidence of how many documents were missed."
    if not status.documents:
        return "There is no document in this review's scope yet."
    if not status.read:
        return "Nobody has read a document yet, so there is no evidence about recall."
    return f"It is too soon to say what share of the {sought} documents is found: too few random draws have been read."


def next_step(status: CertificateStatus, audited: Interval | None = None) -> Step:
    """`audited` is the recall that the latest blind audit found."""
    doubt = ""
    if audited and audited.estimate < status.target:
        doubt = (
            f" The latest audit, which counts reviewers' errors too, puts recall at {precisely(audited.estimate)} "
            f"({between(audited)}): its estimate is under the target."
        )
    if status.stage == Stage.CLOSED:
        return Step(
            Action.REOPEN, "Its queue serves nothing and these figures are frozen. Reopen it to read on." + doubt
        )
    if not status.documents:
        return Step(Action.LOAD, "Load documents, or widen the scope.")
    if status.may_stop:
        caution = f".{doubt}" if doubt else ": a blind audit tests that."
        return Step(
            Action.CLOSE, "Closing freezes these figures. They take the reviewers' decisions as right" + caution
        )
    if status.stage == Stage.OFF:
        return Step(Action.REVIEW, "Switch it on under Certificate, or measure recall with an elusion test.")
    if not status.complete:
        return Step(
            Action.COMPLETE,
            "Are all the documents loaded? Until you say so, only a few are drawn at random: "
            "enough for a rough estimate, and not to certify.",
        )
    return Step(Action.REVIEW, "Random draws are mixed into the queue, and more of them as the ranking runs dry.")


def low_richness(status: CertificateStatus, sought: str, per_hour: float | None) -> str:
    if not (costly := status.costly) or status.stage == Stage.CLOSED:
        return ""

    def hours(documents: int) -> str:
        return f" ({about(documents / per_hour)} hours)" if per_hour else ""

    seen = f"None has been found in the {status.read:,} read, so check the request's wording."
    if costly.relevant:
        seen = (
            f"There seem to be about {about(costly.relevant)} among {status.documents:,} ({percent(costly.richness)})."
        )
    return (
        f"If {sought} documents are as rare as they seem, certifying will save little or nothing. {seen} "
        f"Certifying would take at least {counted(costly.draws, 'random draw')}{hours(costly.draws)}, against "
        f"{counted(costly.unread, 'document')}{hours(costly.unread)} to read all the rest. "
        "You could read the rest, narrow the scope, or agree on a fixed elusion test instead."
    )
