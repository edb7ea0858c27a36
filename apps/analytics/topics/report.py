"""A review's check by topics, live or frozen, as one person may see it."""

import numpy as np

from apps.analytics.models import ClosedTopicCheck
from apps.analytics.topics import wording
from apps.analytics.topics.checking import Data, comparison_of, curve_of
from apps.analytics.topics.filters import filter_name
from apps.analytics.topics.finds import Finds, Source, finds_of, finished_samples
from apps.analytics.topics.reading import Topics, topics_of
from apps.coding.blindness import blind_to
from apps.documents.models import Document
from apps.documents.numbers import documents_numbered
from apps.matters.models import User
from apps.modeling.models import Review
from apps.validation.models import Closing

NAMED_A_TOPIC = 20


def topic_check(review: Review, reader: User) -> Data | None:
    """As TopicCheckData describes it. None while there are no topics to go by."""
    topics, later = topics_of(review.matter), None
    closed = ClosedTopicCheck.objects.filter(closing=review.closings.last()).first() if review.closed_at else None
    if closed:
        figures, later = _as_closed(review, closed, topics)
    else:
        figures = _figures(topics, finds_of(review)) if topics else None
    if not figures:
        return None
    fit = topics.fit if topics else ""
    return figures | {
        "sentence": wording.curve_sentence(figures),
        "can_show": wording.CAN_SHOW,
        "cannot_show": wording.CANNOT_SHOW,
        "frozen": bool(closed and closed.figures),
        "sampled": _shown(review, figures["sampled"], fit, reader),
        "sampled_since_closing": later and _shown(review, later, fit, reader),
    }


def freeze(closing: Closing) -> None:
    """Inside the write that closes the review, so that no decision comes between."""
    topics, finds = topics_of(closing.review.matter), finds_of(closing.review)
    ClosedTopicCheck.objects.create(
        closing=closing,
        found=finds.found.tolist(),
        samples=[[source.name, source.page, source.misses] for source in finds.sources],
        figures=_figures(topics, finds) if topics else None,
    )


def _figures(topics: Topics, finds: Finds) -> Data:
    return curve_of(topics, finds.found) | {"sampled": comparison_of(topics, finds)}


def _as_closed(review: Review, closed: ClosedTopicCheck, topics: Topics | None) -> tuple[Data | None, Data | None]:
    """Samples go on after closing. Those that have had a result since are held against what had been found by then."""
    if not topics:
        return closed.figures, None
    found, finished = np.array(closed.found, np.int64), {each.name: each for each in finished_samples(review)}
    then = [finished.pop(name, Source(name, page, misses)) for name, page, misses in closed.samples]
    later = list(finished.values())
    others = found[~np.isin(found, [number for source in later for number in source.misses])]
    figures = closed.figures or _figures(topics, Finds(found, then))
    return figures, comparison_of(topics, Finds(others, later)) if later else None


def _shown(review: Review, comparison: Data, fit: str, reader: User) -> Data:
    matter = review.matter
    hidden, name, rows = blind_to(matter, reader), filter_name(matter), []
    for row in comparison["lacking"]:
        samples = {miss["number"]: miss["sample"] for miss in row["misses"] if miss["number"] not in hidden}
        named = [
            {
                "id": each.identifier,
                "title": each.title,
                "page": each.get_absolute_url(),
                "sample": samples[each.number],
            }
            for each in documents_numbered(matter, list(samples)[:NAMED_A_TOPIC])
            if each.state != Document.State.WITHDRAWN
        ]
        query = f"{name}:{row['number']}@{fit}" if fit == comparison["fit"] else None
        rows.append(row | {"misses": len(row["misses"]), "named": named, "query": query})
    return comparison | {"sentence": wording.comparison_sentence(comparison), "lacking": rows}
