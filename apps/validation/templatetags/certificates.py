import math

from django import template

register = template.Library()


@register.filter
def at_least(share: float) -> str:
    """Rounded down, so that it never claims more than is shown."""
    return f"{math.floor(share * 1000 + 1e-9) / 10:g}%"


@register.filter
def exactly(share: float) -> str:
    return f"{share * 100:.6g}%"
