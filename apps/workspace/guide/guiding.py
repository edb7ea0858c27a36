"""What a person should do next in a matter. It follows from the matter's records, and is never stored."""

from apps.documents.numbers import document_count
from apps.matters.access import Access
from apps.workspace.demo.starting import is_being_filled
from apps.workspace.guide.duties import Work, reviewers_duties, supervisors_duties
from apps.workspace.guide.preparing import preparing
from apps.workspace.guide.producing import has_begun, producing
from apps.workspace.guide.reviewing import reviewing
from apps.workspace.guide.steps import Guide, State, Step, in_turn

FINISHED = "The reviews are closed, nothing responsive is outstanding, and the disclosure pack is up to date."
NO_REVIEW = "A supervisor starts a review by typing the request. It will appear here, unless it is assigned to others."
NO_WORK = "Your queues are empty or closed. New work appears here."


def guide_for(access: Access, work: list[Work]) -> Guide:
    """Only supervisors are given the steps of the case, which tell of recall, privilege and productions."""
    if not access.supervises:
        idle = Step("idle", State.DONE, sentence=NO_WORK if work else NO_REVIEW)
        return Guide(next(reviewers_duties(access, work), idle), [], [])
    steps = _steps(access, work)
    if is_being_filled(access.matter):  # What falls due in the later reviews is the simulated supervisor's to do.
        return Guide(next(reviewers_duties(access, work[:1]), Step("idle", State.DONE, sentence=NO_WORK)), [], steps)
    first, *instead = in_turn(steps) or [Step("finished", State.DONE, sentence=FINISHED)]
    if duty := next(supervisors_duties(access, work), None):
        first, instead = duty, [] if first.name == "audit" else [first]  # An audit may be waiting for this very duty.
    return Guide(first, [step for step in instead if step.action], steps)


def _steps(access: Access, work: list[Work]) -> list[Step]:
    reviews = [each.status for each in work]
    passed = not reviews and has_begun(access.matter)
    reviewed = passed or (bool(reviews) and all(status.review.closed_at for status in reviews))
    return [
        *preparing(access, document_count(access.matter), reviews, passed=passed),
        *reviewing(access, reviews, passed=passed),
        *producing(access, reviewed=reviewed),
    ]
