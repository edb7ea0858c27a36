"""Fitting a matter's topics, and folding later documents into them."""

from hashlib import sha256
from typing import Any

import numpy as np

from apps.analytics.analyses import Result, Work
from apps.analytics.concepts import space
from apps.analytics.core import topics as lda
from apps.analytics.topics.choosing import chosen_topics
from apps.analytics.topics.spelling import spelled
from apps.matters.core.rounding import counted
from apps.matters.models import Matter
from apps.modeling.core.store import Features
from apps.modeling.features import current_features

OUTGROWN = 1.5  # The topics are fitted again when the matter is so many times as large as it was for the last fit.
WORDS = 10


def basis(matter: Matter) -> str:
    return f"{space.basis(matter)} {chosen_topics(matter)}"


def build(work: Work) -> Result:
    """`topics` has a row for each of the features' stored rows, so a revised document is one more to fold in."""
    features, before = current_features(work.matter), work.before
    if features is None:
        return Result({}, "no documents", {"lineage": ""})
    if before and before.facts["lineage"] == features.lineage and _still_fits(before.facts, features):
        model, facts = lda.TopicModel(before["columns"], before["chances"]), before.facts
        topics = np.concatenate([before["topics"], _assigned(work, features, model, len(before["topics"]))])
    else:
        sample, chosen = lda.sample_of(features), chosen_topics(work.matter)
        wanted = chosen or lda.usual_topics(int(features.rankable.sum()))
        work.progress("Finding topics", 0, lda.PASSES)
        model = lda.fit_topics(features, sample, wanted, lambda done: work.progress("Finding topics", done, lda.PASSES))
        topics = _assigned(work, features, model, 0)
        words = spelled(work.matter, features, model.telling_columns(WORDS), sample, topics[sample, 0])
        facts = {"lineage": features.lineage, "chosen": chosen, "sample": len(sample), "words": words}
        # The same fit has the same name, so a search that names it outlasts a rebuild.
        facts |= {"fit": sha256(repr(words).encode()).hexdigest()[:6], "fitted": int(features.rankable.sum())}
    arrays = {"columns": model.columns, "chances": model.chances, "topics": topics}
    return Result(arrays, counted(len(facts["words"]), "topic"), facts)


def _still_fits(facts: dict[str, Any], features: Features) -> bool:
    return bool(facts["words"]) and features.rankable.sum() < OUTGROWN * facts["fitted"]


def _assigned(work: Work, features: Features, model: lda.TopicModel, start: int) -> np.ndarray:
    rows, parts, done = np.arange(start, len(features.numbers)), [], 0
    for part in model.assigned(features, rows):
        parts.append(part)
        work.progress("Giving documents their topics", done := done + len(part), len(rows))
    return np.concatenate(parts)
