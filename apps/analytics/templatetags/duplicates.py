from django import template
from django.template.context import RequestContext
from django.urls import reverse

from apps.search.core.nodes import quoted

register = template.Library()


@register.simple_tag(takes_context=True)
def search_by(context: RequestContext, name: str, *value: str) -> str:
    """The address of a search by one filter. The parts of its value are joined by slashes."""
    query = f"{name}:{quoted('/'.join(value))}"
    return reverse("search", args=[context["request"].access.matter.slug], query={"q": query})
