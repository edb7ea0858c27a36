"""A matter's topics as the page and the API list them."""

from typing import Any

from apps.analytics.core.topics import NONE
from apps.analytics.topics.choosing import chosen_topics
from apps.analytics.topics.filters import filter_name
from apps.analytics.topics.reading import topics_of
from apps.documents.core.bitmaps import numbers_in
from apps.documents.numbers import numbers_for_review
from apps.matters.models import Matter


def topic_list(matter: Matter) -> dict[str, Any]:
    """As TopicListData describes it."""
    topics, chosen = topics_of(matter), chosen_topics(matter)
    if topics is None:
        unknown = dict.fromkeys(("fit", "sample", "fitted", "without_topic"))
        return {"chosen": chosen, "is_due": True, "topics": [], **unknown}
    name = filter_name(matter)
    rows = [
        {
            "number": topic + 1,
            "label": topics.label(topic),
            "words": words,
            "documents": int(topics.sizes[topic]),
            "query": f"{name}:{topic + 1}@{topics.fit}",
        }
        for topic, words in enumerate(topics.words)
    ]
    return {
        "chosen": chosen,
        "is_due": chosen != topics.chosen,
        "fit": topics.fit,
        "sample": topics.sample,
        "fitted": topics.fitted,
        "without_topic": int((topics.of(numbers_in(numbers_for_review(matter)))[:, 0] == NONE).sum()),
        "topics": rows,
    }
