"""Exporting a review's model. Rounds go on while its terms are read, so what was shown is kept as a draft."""

import json
import time
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from apps.documents.core.disk import draft_for
from apps.matters.errors import Conflict, Refusal
from apps.matters.models import User
from apps.matters.writes import writing
from apps.modeling.core import portable
from apps.modeling.core.linear import Model
from apps.modeling.core.store import DamagedFeatures, Features
from apps.modeling.features import current_features
from apps.modeling.models import Review
from apps.modeling.ranking import round_to_serve
from apps.modeling.seeds.seeding import digest_of

WARNING = (
    "The terms of this model come from the client's documents. They can show names, code words and what the matter "
    "is about, and may be privileged or under a protective order. Read them before the file leaves this matter."
)
DRAFT_SECONDS = 24 * 3600


@dataclass(frozen=True)
class Draft:
    round: int
    trained_on: int
    preparation: dict[str, Any]
    intercept: float
    terms: list[portable.Term]


def draft_of(review: Review, number: int | None = None) -> Draft:
    """Of the newest round, or of round `number` if its terms were shown within the last day."""
    if number is not None:
        try:
            kept = json.loads(_draft_path(review, number).read_bytes())
        except (OSError, ValueError):
            raise Conflict(
                f"The terms of round {number} are not at hand. Read the newest ones, and export those."
            ) from None
        return Draft(**kept | {"terms": [portable.Term(*term) for term in kept["terms"]]})
    if (round_ := round_to_serve(review)) is None:
        raise Refusal("This review has no model yet. Load some documents first.")
    if not round_.linear:
        raise Refusal("This review's learner gives no weights to terms, so its model cannot be exported.")
    features = _features(review)
    try:
        model = Model.load(round_.model_path)
    except (OSError, ValueError):
        model = None
    if model is None or model.lineage != features.lineage:
        raise Conflict("The model is being made again. Try once more in a moment.")
    terms = portable.terms_of(features, model)
    draft = Draft(round_.number, round_.trained_on, portable.binding(features.preparation), model.intercept, terms)
    _keep(review, draft)
    return draft


def export_model(
    review: Review,
    draft: Draft,
    *,
    include: Collection[str] = (),
    keep: Collection[str] = (),
    without: Collection[str] = (),
    actor: User | None,
) -> str:
    """`without` has terms as the draft spells them, or words as people do. The file names no matter and no review."""
    features, known = _features(review), {each.term for each in draft.terms}
    words = [word for word in without if word not in known]
    spellings = {spelling for word in words for spelling in (word, word.lower(), word.title(), word.upper())}
    unwanted = {*without, *(term for spelling in spellings for term in features.terms_of(spelling))}
    unwanted |= {f"{kind}:{word.casefold()}" for word in words for kind in ("person", "domain")}
    if not (weights := portable.pruned(draft.terms, include=include, keep=keep, without=unwanted)):
        raise Refusal("No term is left to export.")
    content = portable.Portable(draft.preparation, draft.intercept, weights).dumps()
    with writing(review.matter, actor) as write:
        sizes: dict[str, Any] = {
            "terms": len(weights),
            "left_out": len(draft.terms) - len(weights),
            "included": sorted(include),
        }
        sizes["guarded"] = sum(each.kind in portable.GUARDED and each.term in weights for each in draft.terms)
        write.audit("model.exported", review=review.pk, round=draft.round, digest=digest_of(content), **sizes)
    return content


def _features(review: Review) -> Features:
    try:
        if features := current_features(review.matter):
            return features
    except DamagedFeatures:
        pass
    raise Conflict("The matter's features are being made again. Try once more in a moment.")


def _draft_path(review: Review, number: int) -> Path:
    return review.folder / "drafts" / f"{number}.json"


def _keep(review: Review, draft: Draft) -> None:
    path = _draft_path(review, draft.round)
    with draft_for(path) as unfinished:
        unfinished.write_text(json.dumps(vars(draft)))
    for old in path.parent.glob("*.json"):
        if old.stat().st_mtime < time.time() - DRAFT_SECONDS:
            old.unlink(missing_ok=True)
