import math

from django import template

from apps.matters.core.rounding import Bounds, between, precisely

register = template.Library()


@register.filter
def measured(value: float, is_share: bool = True) -> str:
    return precisely(value) if is_share else f"{value:z.3f}".replace("-", "−")


@register.filter
def spanned(measure: Bounds, is_share: bool = True) -> str:
    """Rounded outwards."""
    if is_share:
        return between(measure)
    low, high = math.floor(measure.low * 1000), math.ceil(measure.high * 1000)
    return f"{measured(low / 1000, False)} to {measured(high / 1000, False)}"


@register.filter
def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"
