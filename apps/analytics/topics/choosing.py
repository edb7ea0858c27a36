"""How many topics a matter is to have."""

from apps.analytics.core.topics import FEWEST_TOPICS, MOST_TOPICS
from apps.analytics.models import TopicChoice
from apps.analytics.scheduling import call_for_analysis
from apps.matters.errors import Refusal
from apps.matters.models import Matter, User
from apps.matters.writes import writing

RANGE = f"Choose from {FEWEST_TOPICS} to {MOST_TOPICS} topics, or give no number for the usual one."


def chosen_topics(matter: Matter) -> int | None:
    return TopicChoice.objects.filter(matter=matter).values_list("count", flat=True).first()


def choose_topics(matter: Matter, count: int | None, *, actor: User | None) -> None:
    """None leaves it to the matter's size. The present topics serve until the new ones are fitted."""
    if count is not None and not FEWEST_TOPICS <= count <= MOST_TOPICS:
        raise Refusal(RANGE)
    with writing(matter, actor) as write:
        if (before := chosen_topics(matter)) != count:
            TopicChoice.objects.update_or_create(matter=matter, defaults={"count": count})
            write.audit("topics.chosen", before=before, after=count)
    call_for_analysis(matter)
