from collections.abc import Sequence

from django import template

from apps.validation.core.control import Measured
from apps.validation.core.intervals import Interval
from apps.validation.samples.wording import between, percent

register = template.Library()
register.filter(between)
register.filter("share", percent)


@register.filter
def chart_rows(rows: Sequence[Measured]) -> list[dict[str, object]]:
    return [
        {"depth": row.cut_off.depth, **{name: _point(getattr(row, name)) for name in ("precision", "recall", "f1")}}
        for row in rows
    ]


def _point(share: Interval | None) -> dict[str, object] | None:
    return share and share._asdict() | {"words": f"{percent(share.estimate)} ({between(share)})"}
