"""Noticing that features, scores or suggestions are lost or cut short, and making them again."""

from apps.documents.numbers import numbers_issued
from apps.matters.jobs import is_adding_documents
from apps.matters.models import Matter
from apps.matters.progress import Progress
from apps.modeling.checking import is_whole
from apps.modeling.core.store import DamagedFeatures
from apps.modeling.features import current_features, update_features
from apps.modeling.models import Review
from apps.modeling.ranking import newest_round
from apps.modeling.rounds import run_round
from apps.modeling.scheduling import call_for_rounds
from apps.modeling.signals import features_mended
from apps.modeling.suggestions.predictions import chances_in, newest_training
from apps.modeling.suggestions.switching import active_suggesters


def features_are_damaged(matter: Matter) -> bool:
    # In this order, so that a load which ends meanwhile cannot look like damage.
    expected = numbers_issued(matter) and not is_adding_documents(matter)
    try:
        return current_features(matter) is None and bool(expected)
    except DamagedFeatures:
        return True


def mend_features(matter: Matter, progress: Progress) -> None:
    update_features(matter, progress)
    call_for_rounds(matter.reviews.all())
    features_mended.send(Matter, matter=matter)


def scores_are_damaged(matter: Matter) -> bool:
    return bool(_without_scores(matter))


def mend_scores(matter: Matter, progress: Progress) -> None:
    reviews = _without_scores(matter)
    for done, review in enumerate(reviews):
        progress("Ranking", done, len(reviews))
        run_round(review)


def suggestions_are_damaged(matter: Matter) -> bool:
    newest = ((suggester, newest_training(suggester)) for suggester in active_suggesters(matter))
    return any(last and chances_in(last) is None and newest_training(each) == last for each, last in newest)


def _without_scores(matter: Matter) -> list[Review]:
    """A review that is owed a round gets new files from that."""
    resting = (review for review in matter.reviews.all() if review.calls == review.calls_answered)
    newest = ((review, newest_round(review)) for review in resting)
    return [review for review, last in newest if last and not is_whole(last) and newest_round(review) == last]
