from datetime import datetime

from django import template

from apps.matters.core import rounding

register = template.Library()
for printed in (
    rounding.percent,
    rounding.precisely,
    rounding.between,
    rounding.at_least,
    rounding.at_most,
    rounding.likely,
    rounding.chosen,
    rounding.about,
    rounding.money,
):
    register.filter(printed)


@register.filter
def moment(written: str) -> datetime:
    return datetime.fromisoformat(written)


@register.filter
def fine_percent(share: float) -> str:
    """Four digits, as the published figures have."""
    return f"{share:.2%}" if share >= 0.1 or not share else rounding.percent(share, places=3)


@register.filter
def rate(amount: float, currency: str) -> str:
    return rounding.in_currency(f"{amount:,.2f}".removesuffix(".00"), currency)


@register.filter
def point_before(recall: float) -> str:
    return rounding.chosen(round(recall - 0.01, 2))
