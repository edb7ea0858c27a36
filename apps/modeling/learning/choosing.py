"""Choosing a review's learner, in the knowledge of what its rounds will cost."""

from dataclasses import dataclass, replace

from apps.matters.errors import Refusal
from apps.matters.models import Matter, User
from apps.matters.writes import writing
from apps.modeling.core.estimates import KEEPS_UP, LONGEST, SLOW, TOO_SLOW, Estimate, Size, estimate, in_words
from apps.modeling.core.learners import DEFAULT, LEARNERS
from apps.modeling.core.ranker import Settings
from apps.modeling.core.store import DamagedFeatures, Features
from apps.modeling.features import current_features
from apps.modeling.inputs import settings_for
from apps.modeling.judgments import judgments_of
from apps.modeling.models import Review
from apps.modeling.scheduling import call_for_rounds


@dataclass(frozen=True)
class Choices:
    learner: str  # The one in force.
    documents: int
    decisions: int
    later_decisions: int
    estimates: list[Estimate]

    def estimate_of(self, learner: str) -> Estimate:
        return next(each for each in self.estimates if each.learner.name == learner)


def check_learner(name: str) -> str:
    if name not in LEARNERS:
        raise Refusal(f"There is no learner {name!r}. The learners are {', '.join(LEARNERS)}.")
    return name


def warning_for(matter: Matter, settings: Settings, features: Features | None = None) -> str:
    """For a simulation, in which nobody waits and so nothing is refused. Empty if the learner keeps up."""
    features = features or _features(matter)
    size = Size.of(features)
    expected = estimate(size, settings.prepared(features.preparation) if features else settings, 0)
    return "" if expected.verdict == KEEPS_UP else _cost(expected, size.documents, size.later(0))


def choices_of(review: Review) -> Choices:
    size = Size.of(_features(review.matter))
    settings, decisions = settings_for(review), len(judgments_of(review).training)
    estimates = [estimate(size, replace(settings, learner=name), decisions) for name in LEARNERS]
    return Choices(review.learner, size.documents, decisions, size.later(decisions), estimates)


def choose_learner(review: Review, *, learner: str, accept_slow: bool = False, actor: User | None) -> None:
    if check_learner(learner) == review.learner:
        return
    choices = choices_of(review)
    expected = choices.estimate_of(learner)
    cost = _cost(expected, choices.documents, choices.later_decisions)
    if expected.verdict == TOO_SLOW:
        raise Refusal(f"{cost} The limit is {LONGEST // 60} minutes. Choose a linear learner.")
    if expected.verdict == SLOW and learner != DEFAULT and not accept_slow:
        raise Refusal(f"{cost} To use it all the same, accept slow rounds.")
    with writing(review.matter, actor) as write:
        review.refresh_from_db(fields=["learner"])
        before, review.learner = review.learner, learner
        review.save(update_fields=["learner"])
        write.audit(
            "review.learner_chosen",
            review=review.pk,
            learner=learner,
            before=before,
            estimated_milliseconds=round(expected.later * 1000),
            slow=expected.verdict == SLOW,
        )
        call_for_rounds(Review.objects.filter(pk=review.pk))


def _cost(expected: Estimate, documents: int, decisions: int) -> str:
    return (
        f"{expected.learner.label} cannot keep up with {documents:,} documents:"
        f" a round would take {in_words(expected.later)} at {decisions:,} decisions."
    )


def _features(matter: Matter) -> Features | None:
    try:
        return current_features(matter)
    except DamagedFeatures:
        return None  # The next round makes them again.
