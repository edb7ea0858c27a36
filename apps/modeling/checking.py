"""Checking the files that are derived from a matter's documents and decisions."""

from collections.abc import Iterator

import numpy as np

from apps.matters.models import Matter
from apps.modeling.core.ranker import Model
from apps.modeling.core.store import DamagedFeatures
from apps.modeling.features import current_features, follows_record
from apps.modeling.models import Round
from apps.modeling.ranking import newest_round


def model_faults(matter: Matter, *, documents: int) -> Iterator[str]:
    """`documents` is how many should have features."""
    try:
        features = current_features(matter)
    except DamagedFeatures as error:
        yield f"The features are damaged: {error}"
    else:
        if (count := features.count if features else 0) < documents:
            yield f"Only {count:,} of {documents:,} documents have features."
        if features and not follows_record(matter, features):
            yield "The features were not made by the text preparation on record."
    for review in matter.reviews.all():
        # A round that has been overtaken meanwhile has rightly lost its files.
        if (round_ := newest_round(review)) and not is_whole(round_) and newest_round(review) == round_:
            yield f"The scores or the model of {review.name!r} are missing or damaged."


def is_whole(round_: Round) -> bool:
    try:
        if round_.linear:
            Model.load(round_.model_path)
        return len(np.load(round_.scores_path, mmap_mode="r")) == round_.documents
    except (OSError, EOFError, ValueError):
        return False
