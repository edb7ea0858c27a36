from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from apps.analytics.topics.report import topic_check
from apps.matters.access import Access, matter_page
from apps.matters.models import Role
from apps.modeling.models import MODEL
from apps.modeling.orders import order_name
from apps.modeling.reviews import access_review
from apps.modeling.status import status_of
from apps.queues.culling import culling_of
from apps.queues.remainder import remainder_of
from apps.reports.dashboard import dashboard_of, refresh_seconds
from apps.reports.forms import MissedForm
from apps.reports.missed import calculate, own_inputs


@matter_page(Role.SUPERVISOR)
def dashboard(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    review = access_review(access, pk)
    data = dashboard_of(review)
    context = {"review": review, "data": data, "every": refresh_seconds(data)}
    if not review.closed_at:
        context |= {
            "status": status_of(review),
            "culling": culling_of(review),
            "order": "" if review.order == MODEL else order_name(review),
            "left": remainder_of(review, access.user),
        }
    return render(request, "reports/dashboard.html", context)


@matter_page(Role.SUPERVISOR)
def missed(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    review = access_review(access, pk)
    own = own_inputs(review)
    filled = {"found": own.found or "", "topics": own.topics}
    filled |= {"recall": f"{own.recall * 100:g}", "confidence": f"{own.confidence * 100:g}"}
    form = MissedForm({name: request.GET.get(name) or str(value) for name, value in filled.items()})
    ready = form.is_valid() and form.cleaned_data["found"]
    context = {"review": review, "form": form, "calculation": calculate(own, **form.cleaned_data) if ready else None}
    return render(request, "reports/missed.html", context | {"check": topic_check(review, access.user)})
