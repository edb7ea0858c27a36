from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from apps.documents.numbers import document_count
from apps.matters.access import Access, matter_page
from apps.matters.jobs import ACTIVE
from apps.modeling.reviews import reviews_open_to
from apps.modeling.status import status_of
from apps.queues.questions import questions_of
from apps.queues.remainder import remainder_of
from apps.queues.side_queues import open_queues


@matter_page()
def home(request: HttpRequest, access: Access) -> HttpResponse:
    reviews = reviews_open_to(access).select_related("field")
    context = {
        "documents": document_count(access.matter),
        "reviews": [
            (status_of(review), remainder_of(review, access.user), open_queues(review, access.user))
            for review in reviews
        ],
        "jobs": access.matter.jobs.filter(state__in=ACTIVE) if access.supervises else [],
        "unanswered": questions_of(access.matter).filter(answered_at=None).count() if access.supervises else 0,
    }
    return render(request, "workspace/home.html", context)
