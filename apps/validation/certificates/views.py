from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.views.decorators.http import require_POST
from pyroaring import BitMap

from apps.documents.numbers import documents_numbered
from apps.documents.viewing import access_document
from apps.matters.access import Access, back, matter_page
from apps.matters.models import Role
from apps.matters.pages import PAGE_SIZE, page_of, posted, refusals_shown_on
from apps.modeling.models import Review
from apps.modeling.reviews import access_review
from apps.modeling.scopes import within_scope
from apps.validation.certificates import changing, closing, listing
from apps.validation.certificates.forms import SettingsForm, UnopenableForm, VouchingForm
from apps.validation.certificates.standing import certificate_status
from apps.validation.certificates.terms import terms_of, unopenable_in


@matter_page(Role.SUPERVISOR)
def certificate(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    review = access_review(access, pk)
    status = certificate_status(review)
    listed, vouchings = listing.certificates_of(review, status), review.vouchings.select_related("created_by")
    vouched = {vouching.job_id: vouching for vouching in vouchings}
    page = page_of(request, review.unopenable.select_related("created_by"))
    # All that were skipped, draws or not.
    skips = BitMap(review.field.skips.filter(until__gt=timezone.now()).values_list("number", flat=True))
    skipped = within_scope(review, skips - unopenable_in(review))
    context = {
        "review": review,
        "status": status,
        "certificates": listed,
        "caution": listing.caution(listed),
        "closings": review.closings.select_related("closed_by").defer("figures"),
        "imports": [(job, vouched.get(job.pk)) for job in changing.imports_of(review)],
        "page": page,
        "marked": list(zip(page, documents_numbered(access.matter, [mark.number for mark in page]), strict=True)),
        "skipped": documents_numbered(access.matter, list(skipped)[:PAGE_SIZE]),
        "skipped_count": len(skipped),
    }
    return render(request, "validation/certificates/certificate.html", context)


@matter_page(Role.SUPERVISOR)
def settings(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    review = access_review(access, pk)
    initial = {name: f"{getattr(review, name) * 100:.6g}" for name in ("target", "confidence")}
    form = SettingsForm(
        posted(request), initial={**initial, "certify": review.certify, "complete": terms_of(review).complete}
    )
    if form.is_valid():
        with refusals_shown_on(form):
            changing.change_settings(review, **form.cleaned_data, actor=access.user)
            return redirect(_page(review))
    return _form_page(request, review, form, "Settings of the certificate", "Save")


@matter_page(Role.SUPERVISOR)
@require_POST
def complete(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    changing.change_settings(access_review(access, pk), complete=True, actor=access.user)
    messages.success(request, "The collection is on record as complete. Recall can now be certified as review goes on.")
    return back(request, access)


@matter_page(Role.SUPERVISOR)
def vouch(request: HttpRequest, access: Access, pk: int, job: int) -> HttpResponse:
    review, form = access_review(access, pk), VouchingForm(posted(request))
    imported = get_object_or_404(changing.imports_of(review), pk=job)
    if form.is_valid():
        with refusals_shown_on(form):
            changing.vouch(review, job=job, **form.cleaned_data, actor=access.user)
            return redirect(_page(review))
    return _form_page(request, review, form, f"Vouch for {imported.title}", "Vouch that they were read")


@matter_page(Role.SUPERVISOR)
def mark_unopenable(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    review = access_review(access, pk)
    form = UnopenableForm(posted(request), access, initial={"document": request.GET.get("document")})
    if form.is_valid():
        with refusals_shown_on(form):
            changing.mark_unopenable(review, **form.cleaned_data, actor=access.user)
            return redirect(_page(review))
    return _form_page(request, review, form, "A document that nobody can open", "Mark it")


@matter_page(Role.SUPERVISOR)
@require_POST
def unmark_unopenable(request: HttpRequest, access: Access, pk: int, number: int) -> HttpResponse:
    review = access_review(access, pk)
    changing.unmark_unopenable(review, access_document(access, number=number), actor=access.user)
    return redirect(_page(review))


@matter_page(Role.SUPERVISOR)
def download(request: HttpRequest, access: Access, pk: int, number: int, ending: str) -> HttpResponseBase:
    review = access_review(access, pk)
    return listing.download_draws(review, get_object_or_404(review.certificates, number=number), ending)


@matter_page(Role.SUPERVISOR)
def close(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    """It asks first, since a seed cannot be made secret again."""
    review = access_review(access, pk)
    if request.method == "POST":
        closing.close_review(review, actor=access.user)
        return redirect(review if "dashboard" in request.GET else _page(review))
    return render(
        request, "validation/certificates/close.html", {"review": review, "status": certificate_status(review)}
    )


@matter_page(Role.SUPERVISOR)
@require_POST
def reopen(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    closing.reopen_review(review := access_review(access, pk), actor=access.user)
    messages.success(request, "The review is open again. Draws go on with a new seed.")
    return redirect(review if "dashboard" in request.GET else _page(review))


def _page(review: Review) -> str:
    return reverse("certificate", args=[review.matter.slug, review.pk])


def _form_page(request: HttpRequest, review: Review, form: forms.Form, heading: str, action: str) -> HttpResponse:
    context = {"heading": heading, "lead": review.name, "form": form, "action": action, "back": _page(review)}
    return render(request, "form_page.html", context)
