from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render

from apps.matters.access import Access, matter_page
from apps.matters.errors import Refusal
from apps.matters.models import Role
from apps.matters.pages import page_of, posted, refusals_shown_on
from apps.reports.pack.forms import PackForm
from apps.reports.pack.packs import access_pack, download, packs_of, request_pack


@matter_page(Role.SUPERVISOR)
def packs(request: HttpRequest, access: Access) -> HttpResponse:
    matter = access.matter
    form = PackForm(posted(request), matter)
    if form.is_valid():
        with refusals_shown_on(form):
            request_pack(matter, **form.cleaned_data, actor=access.user)
            return redirect("packs", matter.slug)
    context = {"form": form, "page": page_of(request, packs_of(matter))}
    context["open_reviews"] = [review for review in form.reviews if not review.closed_at]
    return render(request, "reports/packs.html", context)


@matter_page(Role.SUPERVISOR)
def pack_file(request: HttpRequest, access: Access, number: int, report_only: bool) -> HttpResponseBase:
    try:
        return download(access_pack(access.matter, number), report_only=report_only, actor=access.user)
    except Refusal as refusal:
        messages.error(request, str(refusal))
        return redirect("packs", access.matter.slug)
