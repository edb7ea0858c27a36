from collections.abc import Sequence

from django import template

from apps.validation.core.control import Measured
from apps.validation.samples.wording import between, percent

register = template.Library()
register.filter(between)
register.filter("share", percent)


@register.filter
def chart_columns(rows: Sequence[Measured]) -> dict[str, list[object]]:
    columns: dict[str, list[object]] = {"depth": [row.cut_off.depth for row in rows]}
    return columns | {name: [getattr(row, name) for row in rows] for name in ("precision", "recall", "f1")}
