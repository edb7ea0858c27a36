"""What a search has to say when an analysis that it used does not cover every document."""

from collections.abc import Callable
from functools import partial

from apps.analytics.status.states import status_of
from apps.matters.core.rounding import counted
from apps.matters.models import Matter


def lag_of(matter: Matter, *analyses: str) -> Callable[[], list[str]]:
    """For a filter's `caveats`."""
    return partial(_lags, matter, analyses)


def _lags(matter: Matter, analyses: tuple[str, ...]) -> list[str]:
    return [
        f"The analysis “{each.label}” {'failed, and ' * bool(each.failure)}has yet to read "
        f"{counted(unread, 'new or changed document')}, so the search may miss some until it has."
        for name in analyses
        for each in status_of(matter, name).analyses
        if (unread := each.documents - each.covered + each.changed)
    ]
