from django import template

register = template.Library()


@register.filter
def tenths(share: float) -> str:
    """As a percentage, with one place so that a column lines up."""
    return f"{share * 100:.1f}"
