from collections.abc import Sequence

from django import template

from apps.matters.core.rounding import between, precisely
from apps.validation.core.control import Measured
from apps.validation.core.intervals import Interval

register = template.Library()


@register.filter
def chart_rows(rows: Sequence[Measured]) -> list[dict[str, object]]:
    return [
        {"depth": row.cut_off.depth, **{name: _point(getattr(row, name)) for name in ("precision", "recall", "f1")}}
        for row in rows
    ]


def _point(share: Interval | None) -> dict[str, object] | None:
    return share and share._asdict() | {"words": f"{precisely(share.estimate)} ({between(share)})"}
