from dataclasses import replace
from typing import Any

from django import template
from django.template.context import RequestContext

from apps.modeling.models import Review
from apps.workspace.guide.duties import work_of
from apps.workspace.guide.guiding import guide_for
from apps.workspace.guide.steps import State

register = template.Library()


@register.inclusion_tag("workspace/onward.html", takes_context=True)
def onward(context: RequestContext, review: Review | None = None) -> dict[str, Any]:
    """Leads on from a page to the home page's next step or, if that is on this very page, to the one after it."""
    request = context["request"]
    first, instead, steps = guide_for(request.access, work_of(request.access))
    if review and first.review not in (None, review.pk):
        return {}  # Its buttons would seem to be this review's.
    if first.page != request.path:
        return {"first": first, "instead": instead}
    # A download ends these steps, and no page follows a download.
    rest = steps[steps.index(first) + 1 :] if first in steps else []
    later = [replace(step, action=step.title) for step in rest if step.state == State.LATER and step.page]
    return {"afterwards": instead or later[:1]}
