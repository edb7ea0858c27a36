from django import template

from apps.modeling.core.scale import shown

register = template.Library()


@register.filter
def points(score: float) -> str:
    """A learner's own score, on the scale that people see."""
    return f"{shown(score):z.1f}".replace("-", "−")


@register.filter
def minus(written: str) -> str:
    return written.replace("-", "−")


@register.filter
def signed(amount: float, places: int = 2) -> str:
    return f"{amount:+z,.{places}f}".replace("-", "−")
