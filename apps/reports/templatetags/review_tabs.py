from django import template
from django.template import RequestContext
from django.urls import reverse
from django.utils.html import format_html

register = template.Library()


@register.simple_tag(takes_context=True)
def tab(context: RequestContext, route: str, label: str) -> str:
    """A link to one of the review's pages. It is current on that page and, but for the dashboard, on those under it."""
    path = context.request.path
    url = reverse(route, args=[context.request.access.matter.slug, context["review"].pk])  # type: ignore[attr-defined]
    if path == url or (route != "dashboard" and path.startswith(url)):
        return format_html('<a href="{}" aria-current="page">{}</a>', url, label)
    return format_html('<a href="{}">{}</a>', url, label)
