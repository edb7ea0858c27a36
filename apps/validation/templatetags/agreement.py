from django import template

register = template.Library()


@register.filter
def measured(value: float, is_share: bool = True) -> str:
    return (f"{value:z.1%}" if is_share else f"{value:z.3f}").replace("-", "−")


@register.filter
def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"
