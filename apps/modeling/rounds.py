"""Running a round: fit, score every document, and publish the head of the ranking."""

import hashlib
import time
from contextlib import suppress
from dataclasses import asdict
from datetime import timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from django.conf import settings
from django.db import transaction
from django.utils import timezone
from filelock import FileLock

from apps.documents.core.saving import save_array
from apps.matters.models import Matter
from apps.matters.progress import Progress, silent
from apps.modeling.core import ranker
from apps.modeling.core.learners import DEFAULT, LEARNERS
from apps.modeling.core.preparation import NONE
from apps.modeling.core.store import DamagedFeatures, Features, Source, open_features
from apps.modeling.core.writer import FeatureWriter
from apps.modeling.encoding.background import ask_for_vectors
from apps.modeling.features import current_features, update_features
from apps.modeling.heads import head_of
from apps.modeling.inputs import Recipe, gather, recipe_of, settings_for, software
from apps.modeling.judgments import judgments_of
from apps.modeling.models import Review, Round
from apps.modeling.scheduling import answer_calls
from apps.modeling.scopes import scope_numbers
from apps.modeling.signals import round_trained

HEAD_SIZE = 3000
CHANGING = ["calls", "calls_answered", "request_version", "scope_version", "scope_set", "learner", "protocol_options"]
# Reviewers wait for a review's first round, so a learner that may be slow has this one go before it.
STAND_IN = {"learner": DEFAULT, "latent": NONE}


def run_round(review: Review, *, only_if_called: bool = False, patience: float = -1) -> None:
    """Raises filelock's Timeout if another process is at one for longer than `patience`."""
    with FileLock(review.folder / "round.lock", timeout=patience):
        review.refresh_from_db(fields=CHANGING)
        if only_if_called and review.calls == review.calls_answered:
            return
        if _needs_stand_in(review):
            _publish(review, _train(review, STAND_IN), answers=False)
        _publish(review, _train(review, {}))


def run_first_round(review: Review, *, patience: float) -> None:
    """A quick round, if there has been none. Raises filelock's Timeout if another process is at work on one."""
    with FileLock(review.folder / "round.lock", timeout=patience):
        review.refresh_from_db(fields=CHANGING)
        if review.calls > review.calls_answered and not review.rounds.exists():
            stand_in = _needs_stand_in(review)
            _publish(review, _train(review, STAND_IN if stand_in else {}), answers=not stand_in)


def run_slow_round(review: Review, *, patience: float = -1) -> None:
    """Safe beside another thread's round, as no linear learner runs: liblinear has one random state a process."""
    with FileLock(review.folder / "round.lock", timeout=patience):
        review.refresh_from_db(fields=CHANGING)
        if review.calls > review.calls_answered and not LEARNERS[review.learner].linear:
            _publish(review, _train(review, {}))


def _needs_stand_in(review: Review) -> bool:
    chosen = settings_for(review)
    return (chosen.latent != NONE or not LEARNERS[chosen.learner].linear) and not review.rounds.exists()


def _publish(review: Review, round_: Round | None, *, answers: bool = True) -> None:
    with transaction.atomic():
        if round_:
            review.rounds.filter(number=round_.number - 1).update(head=b"")
            round_.save()
        if answers:
            answer_calls(review, review.calls)
    if round_:
        _remove_old_files(round_)


def rank_again(matter: Matter, progress: Progress) -> None:
    reviews = list(matter.reviews.all())
    for done, review in enumerate(reviews, 1):
        run_round(review)
        progress("Ranking", done, len(reviews))


def digest_of(head: np.ndarray) -> str:
    return hashlib.sha256(head.tobytes()).hexdigest()


def warm_up() -> None:
    """Load the learner and compile the kernels, which the first round would otherwise wait for."""
    with TemporaryDirectory() as folder:
        writer = FeatureWriter(Path(folder), afresh=True)
        writer.append([Source("first words"), Source("other text")])
        writer.publish()
        if features := open_features(Path(folder)):
            model = ranker.fit(features, "words", np.array([1]), np.array([False]), settings=ranker.Settings(), seed=0)
            ranker.score(features, model)


def _train(review: Review, changes: Recipe) -> Round | None:
    """None while the matter has no features; the load that makes them calls for another round."""
    started = time.perf_counter()
    features = _features_for(review)
    if features is None:
        return None
    # In this order: a control set is held out before any of it is coded.
    judgments, recipe, request = judgments_of(review), recipe_of(review) | changes, review.request
    inputs = gather(review, features, recipe, request.text, judgments)
    before = review.rounds.order_by("-number").values_list("number", "features_version", "settings").first()
    last, version, used = before or (-1, 0, {})
    same_features = (used.get("lineage"), version) == (features.lineage, features.version)

    read = time.perf_counter()
    model = inputs.fit(features)
    fitted = time.perf_counter()
    scores = ranker.score(features, model)
    head = head_of(features, scores, scope_numbers(review), inputs, HEAD_SIZE)
    scored = time.perf_counter()
    # Where the features are new, texts may be too.
    ask_for_vectors(review, head.lacking if same_features else head.to_encode)

    recipe |= {"held_out": len(inputs.options["held_out"]), "decisions": inputs.digest, "head_size": HEAD_SIZE}
    if head.by_meaning:
        recipe["by_meaning"] = True
    round_ = Round(
        review=review,
        number=last + 1,
        request_version=request.version,
        scope_version=review.scope_version,
        ledger_position=judgments.ledger_position,
        trained_on=len(inputs.numbers),
        features_version=features.version,
        preparation_version=features.manifest.preparation_version,
        documents=features.count,
        settings=recipe | {"lineage": features.lineage, "software": software()},
        manifest=None if same_features else asdict(features.manifest),
        head=head.order.tobytes(),
        head_digest=digest_of(head.order),
    )
    # Nothing reads these files until the row that names them is committed.
    save_array(round_.scores_path, scores)
    if isinstance(model, ranker.Model):
        model.save(round_.model_path)
    if review.protocol_options:
        round_trained.send(Round, round_=round_)
    steps = np.diff([started, read, fitted, scored, time.perf_counter()]) * 1000
    round_.timings = dict(zip(("read", "fit", "score", "save"), steps.round(1).tolist(), strict=True))
    return round_


def _features_for(review: Review) -> Features | None:
    """Makes them again if they have been damaged, or lost since an earlier round."""
    with suppress(DamagedFeatures):
        if (features := current_features(review.matter)) or not review.rounds.exists():
            return features
    update_features(review.matter, silent)
    return current_features(review.matter)


def _remove_old_files(newest: Round) -> None:
    # The round before stays, for requests that have just read its row. On a network file system a removed file is
    # gone even for another machine that has it mapped, so there those that were the newest a moment ago stay too.
    oldest = newest.number - 1
    if settings.KEEP_SCORES_SECONDS:
        since = timezone.now() - timedelta(seconds=settings.KEEP_SCORES_SECONDS)
        earlier = newest.review.rounds.filter(finished_at__lt=since).order_by("-number")
        oldest = min(oldest, earlier.values_list("number", flat=True).first() or 0)
    for path in newest.review.folder.glob("[0-9]*"):
        if int(path.name.partition(".")[0]) < oldest:
            path.unlink()
