"""Trying options of text preparation on a whole matter, without changing it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from apps.matters.models import Matter
from apps.matters.progress import Progress
from apps.modeling.core.store import Features
from apps.modeling.features import temporary_features
from apps.modeling.preparation.changes import refusing_bad_options
from apps.modeling.preparation.models import in_force
from apps.modeling.preparation.samples import draft


@contextmanager
def trial_features(matter: Matter, assignments: Sequence[str] | None, progress: Progress) -> Iterator[Features | None]:
    """Temporary features by the preparation in force with each NAME=VALUE applied. None if there are none to apply."""
    if not assignments:
        yield None
        return
    with refusing_bad_options():
        preparation = in_force(matter).preparation.assigned(assignments)
    with temporary_features(draft(matter, preparation), progress) as features:
        yield features
