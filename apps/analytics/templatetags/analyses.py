from django import template
from django.template.context import RequestContext

from apps.analytics.status.states import Status, status_of

register = template.Library()


@register.simple_tag(takes_context=True)
def analysis_status(context: RequestContext, name: str) -> Status:
    return status_of(context["request"].access.matter, name)
