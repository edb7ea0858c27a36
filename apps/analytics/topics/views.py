from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from apps.analytics.core.topics import FEWEST_TOPICS, MOST_TOPICS
from apps.analytics.topics.choosing import RANGE, choose_topics
from apps.analytics.topics.filters import filter_name
from apps.analytics.topics.listing import topic_list
from apps.matters.access import Access, matter_page, require
from apps.matters.errors import Refusal
from apps.matters.models import Role
from apps.validation.fields import Count


@matter_page()
def topics(request: HttpRequest, access: Access) -> HttpResponse:
    require(not access.is_confined)
    context = {"data": topic_list(access.matter), "filter": filter_name(access.matter)}
    return render(request, "analytics/topics.html", context | {"fewest": FEWEST_TOPICS, "most": MOST_TOPICS})


@matter_page(Role.SUPERVISOR)
@require_POST
def choose(request: HttpRequest, access: Access) -> HttpResponse:
    try:
        count = Count(required=False).clean(request.POST.get("count", ""))
    except forms.ValidationError as error:
        raise Refusal(RANGE) from error
    choose_topics(access.matter, count, actor=access.user)
    return redirect("topics", access.matter.slug)
