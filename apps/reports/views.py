from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from apps.matters.access import Access, matter_page
from apps.matters.models import Role
from apps.modeling.models import MODEL
from apps.modeling.orders import order_name
from apps.modeling.reviews import access_review
from apps.queues.culling import culling_of
from apps.queues.remainder import remainder_of
from apps.reports.api import DashboardData
from apps.reports.dashboard import dashboard_of


@matter_page(Role.SUPERVISOR)
def dashboard(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    review = access_review(access.matter, pk)
    figures = dashboard_of(review)
    context = {
        "review": review,
        "figures": figures,
        "data": DashboardData(figures).data,
        "culling": culling_of(review),
        "order": "" if review.order == MODEL else order_name(review),
        "left": remainder_of(review, access.user),
    }
    return render(request, "reports/dashboard.html", context)
