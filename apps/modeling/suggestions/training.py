"""Training suggestion models. The work comes in short steps, and any round that is waiting goes first."""

import hashlib
import logging
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import timedelta
from typing import Any

import numpy as np
from django.db import transaction
from django.db.models import F
from django.utils import timezone
from filelock import FileLock, Timeout

from apps.coding.models import Field, HoldOut
from apps.documents.core.saving import save_array
from apps.matters.models import Counters, Matter
from apps.matters.outages import outage_behind
from apps.matters.progress import Progress
from apps.modeling.core.store import DamagedFeatures, Features
from apps.modeling.core.suggesting import Learned, learn
from apps.modeling.features import current_features
from apps.modeling.lanes import answer_call
from apps.modeling.models import Review
from apps.modeling.scheduling import call_for_rounds
from apps.modeling.suggestions.examples import examples_of, values_of
from apps.modeling.suggestions.models import Suggester, Training, suggestions_folder
from apps.modeling.suggestions.predictions import chances_in, newest_training
from apps.modeling.suggestions.switching import active_suggesters

logger = logging.getLogger(__name__)

LEAST_REST = 10  # Seconds.
REST_FOR_WORK = 9  # So that one model has a tenth of the worker's time at most.
REST_AFTER_FAILING = timedelta(minutes=5)


def is_behind(suggester: Suggester) -> bool:
    if (features := _features(suggester.field.matter)) is None:
        return False
    last = newest_training(suggester)
    if last is None or last.recipe != _recipe(suggester, features) or chances_in(last) is None:
        return True
    if suggester.empty_is_no:
        return Counters.objects.get(pk=suggester.field.matter_id).ledger > last.ledger_position
    return suggester.field.codings.filter(changed__gt=last.ledger_position).exists()


def catch_up(field_id: int) -> None:
    """The training worker's task."""
    for suggester in active_suggesters().filter(pk=field_id):
        try:
            with suppress(Timeout), _lock(suggester).acquire(blocking=False):
                if is_behind(suggester):
                    _train(suggester, _run_waiting_rounds)
        except Exception as error:
            if outage_behind(error):
                raise  # It is still behind, so the sweeper sends it again.
            logger.exception("The suggestions for field %s could not be trained", field_id)
            failed = {"trouble": str(error) or type(error).__name__, "due_at": timezone.now() + REST_AFTER_FAILING}
            Suggester.objects.filter(pk=field_id).update(**failed)


def suggest_again(matter: Matter, progress: Progress) -> None:
    suggesters = list(active_suggesters(matter))
    for done, suggester in enumerate(suggesters, 1):
        with _lock(suggester):
            _train(suggester, lambda: None)
        progress("Training suggestions", done, len(suggesters))


def leave_to_sweeper(matter: Matter, progress: Progress) -> None:
    """A load need not wait for suggestions: it only ends their rest."""
    active_suggesters(matter).update(due_at=timezone.now())


def suggestion_faults(matter: Matter, *, documents: int) -> Iterator[str]:
    for suggester in active_suggesters(matter):
        if last := newest_training(suggester):
            chances = chances_in(last)
            if (chances is None or digest_of(chances) != last.digest) and newest_training(suggester) == last:
                yield f"The suggestions for {suggester.field} are missing or damaged."


def learned_from(
    suggester: Suggester,
    features: Features,
    position: int,
    recipe: dict[str, Any],
    between: Callable[[], None] = lambda: None,
) -> Learned:
    numbers, labels = examples_of(suggester.field, position, recipe)
    one = suggester.field.kind == Field.Kind.CHOICE
    exclusive = sum(isinstance(value, str) for value in recipe["values"]) if one else 0
    return learn(features, numbers, labels, exclusive=exclusive, seed=suggester.seed, between=between)


def digest_of(chances: np.ndarray) -> str:
    return hashlib.sha256(np.ascontiguousarray(chances).ravel().view(np.uint8).data).hexdigest()


def _train(suggester: Suggester, between: Callable[[], None]) -> None:
    matter, started, lent = suggester.field.matter, time.perf_counter(), 0.0
    if (features := _features(matter)) is None:
        return

    def give_way() -> None:
        nonlocal lent
        before = time.perf_counter()
        between()
        lent += time.perf_counter() - before

    # In this order: a control set is held out before any of it is coded.
    position, recipe = Counters.objects.get(pk=matter.pk).ledger, _recipe(suggester, features)
    give_way()
    chances, evidence = learned_from(suggester, features, position, recipe, give_way)
    seconds, before = time.perf_counter() - started - lent, newest_training(suggester)
    save_array(draft := suggestions_folder(matter) / f"{suggester.pk}.draft", chances)
    record = {"ledger_position": position, "recipe": recipe, "evidence": evidence, "digest": digest_of(chances)}
    rest = timedelta(seconds=max(LEAST_REST, REST_FOR_WORK * seconds))
    with transaction.atomic():
        training = Training.objects.create(suggester=suggester, seconds=seconds, **record)
        draft.replace(training.path)
        Suggester.objects.filter(pk=suggester.pk).update(trouble="", due_at=timezone.now() + rest)
        if features.preparation.predictions:
            call_for_rounds(matter.reviews.exclude(field=suggester.field))
    # The one before stays, for requests that have just read its row.
    for path in set(draft.parent.glob(f"{suggester.pk}.*.npy")) - {training.path, before and before.path}:
        path.unlink()


def _recipe(suggester: Suggester, features: Features) -> dict[str, Any]:
    # Any field's control set: these predictions may be features of that field's review.
    hold_outs = HoldOut.objects.filter(field__matter=suggester.field.matter_id).order_by("pk")
    return {
        "values": values_of(suggester.field),
        "empty_is_no": suggester.empty_is_no,
        "hold_outs": list(hold_outs.values_list("documents", flat=True)),
        "features": [features.lineage, features.version],
    }


def _run_waiting_rounds() -> None:
    for review in Review.objects.filter(calls__gt=F("calls_answered")).select_related("matter"):
        try:
            answer_call(review)
        except Exception:  # It is still owed, and is no reason to give up on the suggestions.
            logger.exception("A round of review %s failed", review.pk)


def _features(matter: Matter) -> Features | None:
    with suppress(DamagedFeatures):
        return current_features(matter)
    return None


def _lock(suggester: Suggester) -> FileLock:
    (folder := suggestions_folder(suggester.field.matter)).mkdir(parents=True, exist_ok=True)
    return FileLock(folder / f"{suggester.pk}.lock")
