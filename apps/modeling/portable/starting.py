"""Starting a review from a model that was exported elsewhere. The model is one of its seeds."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from apps.matters.errors import Conflict, Refusal
from apps.matters.models import Matter, User
from apps.matters.writes import writing
from apps.modeling.core import portable
from apps.modeling.core.linear import Model
from apps.modeling.core.protocol_names import SIMILARITY
from apps.modeling.core.store import DamagedFeatures, Features
from apps.modeling.features import current_features
from apps.modeling.models import Review
from apps.modeling.scheduling import call_for_rounds
from apps.modeling.seeds.models import Seed
from apps.modeling.seeds.seeding import in_force, record_seed


def check_trains(protocol: str) -> None:
    if protocol == SIMILARITY:
        raise Refusal("The similarity protocol trains no model, so it cannot start from one.")


def start_from(review: Review, file: IO[bytes], *, name: str, actor: User | None) -> Seed:
    check_trains(review.protocol)
    with _refusing(name):
        model = portable.parse(file.read(portable.MOST_BYTES + 1))
        if (features := _features(review.matter)) is None:
            raise Refusal("This matter has no documents to rank yet. Load some, and then add the model.")
        portable.checked_prior(model, features)
    with writing(review.matter, actor) as write:
        if present := in_force(review).filter(kind=Seed.Kind.MODEL).first():
            raise Conflict(f"This review starts from {present.title} already. Retire that first.")
        seed = record_seed(write, review, kind=Seed.Kind.MODEL, title=name, text=model.dumps(), origin=name)
        call_for_rounds(Review.objects.filter(pk=review.pk))
    return seed


def prior_from(path: Path, features: Features) -> Model:
    """For a simulation."""
    try:
        with path.open("rb") as file, _refusing(str(path)):
            return portable.checked_prior(portable.parse(file.read(portable.MOST_BYTES + 1)), features)
    except OSError as error:
        raise Refusal(f"Cannot read {path}: {error.strerror}.") from error


def standing_of(matter: Matter, seed: Seed) -> str:
    if (features := _features(matter)) is None:
        return ""
    try:
        model = portable.parse(seed.text.encode())
        known = len(portable.checked_prior(model, features).columns)
    except portable.BadModel as error:
        return f"Not in use. {error}"
    return f"{known:,} of its {len(model.weights):,} terms occur in this matter."


def _features(matter: Matter) -> Features | None:
    with suppress(DamagedFeatures):
        return current_features(matter)
    return None


@contextmanager
def _refusing(name: str) -> Iterator[None]:
    try:
        yield
    except portable.BadModel as error:
        raise Refusal(f"{name} cannot be used. {error}") from error
