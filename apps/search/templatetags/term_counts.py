from typing import Any

from django import template
from django.template.context import RequestContext
from django.utils.html import format_html

from apps.search.terms.estimates import basis_in_words, in_percent
from apps.search.terms.queries import search_url

register = template.Library()
register.filter(basis_in_words)


@register.simple_tag(takes_context=True)
def count(context: RequestContext, counts: dict[str, Any], name: str) -> str:
    """One of the counts, linked to the search that finds those documents."""
    if not counts[name]:
        return format_html('<span class="muted">{}</span>', 0)
    return format_html('<a href="{}">{}</a>', count_url(context, counts, name), f"{counts[name]:,}")


@register.simple_tag(takes_context=True)
def count_url(context: RequestContext, counts: dict[str, Any], name: str) -> str:
    matter = context["request"].access.matter
    return search_url(matter, counts["searches"][name], families=name.endswith("with_families"))


@register.simple_tag
def estimate_cell(interval: dict[str, float] | None) -> str:
    if not interval:
        return format_html('<td class="number muted" data-value="-1" title="{}">–</td>', "Nothing sampled to go by")
    cell = '<td class="number" data-value="{0}">{0}%<div class="small muted">{1} to {2}</div></td>'
    return format_html(cell, *(f"{share:g}" for share in in_percent(interval)))


@register.simple_tag
def pointed(query: str, mistake: dict[str, Any]) -> str:
    start, end = mistake["start"], mistake["end"]
    return format_html("{}<mark>{}</mark>{}", query[:start], query[start:end], query[end:])


@register.filter
def percent(share: float | None) -> str:
    """Never 0% or 100% unless it is exactly that."""
    if share is None:
        return "–"
    return "<1%" if 0 < share < 0.005 else ">99%" if 0.995 <= share < 1 else f"{share:.0%}"


@register.filter
def share_of(part: int, whole: int) -> str:
    return percent(part / whole if whole else None)


@register.filter
def points(weight: float) -> str:
    return f"{abs(weight):g}"
