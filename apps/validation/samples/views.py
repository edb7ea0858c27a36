from typing import Any

from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from apps.documents.numbers import documents_numbered
from apps.matters.access import Access, matter_page
from apps.matters.models import Role
from apps.matters.pages import page_of, posted, refusals_shown_on
from apps.modeling.reviews import access_review
from apps.queues.side_queues import MAX_SAMPLE
from apps.search.listing.addresses import address_of, request_in, whole_number
from apps.validation.models import Sample
from apps.validation.samples import wording
from apps.validation.samples.downloads import download
from apps.validation.samples.drawing import frame_of, start_sample
from apps.validation.samples.ending import abandon_sample, finish_sample, progress_of
from apps.validation.samples.forms import AbandonForm, DrawForm, SizeForm
from apps.validation.samples.looks import measured, take_look
from apps.validation.samples.readings import read_so_far
from apps.validation.samples.records import access_sample
from apps.validation.samples.results import result_of

Kind = Sample.Kind

PURPOSES = {
    Kind.RICHNESS: "How many of the documents in scope are relevant?",
    Kind.CONTROL: "How good is the ranking? Its documents are coded first, and never train the model.",
    Kind.ELUSION: "How many relevant documents are left unread, and so what is the recall?",
    Kind.CULLED: "How many relevant documents does the scope leave out?",
    Kind.SEARCH: "How many of the documents that a search finds are relevant?",
}
USUAL_SIZES = {Kind.CONTROL: 2401, Kind.ELUSION: 2401}
USUAL_SIZE = 385


@matter_page(Role.SUPERVISOR)
def samples(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    review = access_review(access, pk)
    page = page_of(request, review.samples.select_related("queue", "created_by").defer("answers").order_by("-pk"))
    stages = [(sample, progress_of(sample)) for sample in page]
    rows = [(sample, progress, wording.sentence_of(sample, progress)) for sample, progress in stages]
    context = {"review": review, "page": page, "rows": rows, "purposes": PURPOSES}
    return render(request, "validation/samples.html", context)


@matter_page(Role.SUPERVISOR)
def size(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    form = SizeForm({"margin": 5, "confidence": 0.95, "expected": 50} | request.GET.dict())
    context = {"review": access_review(access, pk), "form": form, "purposes": PURPOSES, "most": MAX_SAMPLE}
    return render(request, "validation/sample_size.html", context | {"plan": form.is_valid() and form.plan()})


@matter_page(Role.SUPERVISOR)
def sample_search(request: HttpRequest, access: Access) -> HttpResponse:
    """From a search's results. The sample is coded in a review, so one must be chosen."""
    address = address_of(access.matter, request_in(access.matter, request.GET))
    links = {
        review: f"{reverse('draw-sample', args=[access.matter.slug, review.pk, Kind.SEARCH])}?{address}"
        for review in access.matter.reviews.select_related("field")
    }
    if len(links) == 1:
        return redirect(*links.values())
    return render(request, "validation/sample_search.html", {"links": links})


@matter_page(Role.SUPERVISOR)
def draw(request: HttpRequest, access: Access, pk: int, kind: str) -> HttpResponse:
    if kind not in Kind.values:
        raise Http404
    review, kind, asked = access_review(access, pk), Kind(kind), request_in(access.matter, request.GET)
    frame = None if kind == Kind.SEARCH else len(frame_of(review, kind, read_so_far(review)))
    usual = USUAL_SIZES.get(kind, USUAL_SIZE)
    usual = min(usual, max(frame // 4, 1)) if frame and kind == Kind.CONTROL else min(usual, frame or usual)
    initial = {"query": asked.q, "families": asked.families, "size": whole_number(request.GET, "size") or usual}
    form = DrawForm(posted(request), kind, initial=initial | {"confidence": request.GET.get("confidence", 0.95)})
    if form.is_valid():
        with refusals_shown_on(form):
            return redirect(start_sample(review, kind=kind, **form.cleaned_data, actor=access.user))
    context = {"review": review, "form": form, "kind": kind, "purpose": PURPOSES[kind], "frame": frame}
    return render(request, "validation/draw_sample.html", context)


@matter_page(Role.SUPERVISOR)
def one_sample(request: HttpRequest, access: Access, pk: int, sample: int) -> HttpResponse:
    shown = _sample(access, pk, sample)
    progress, looks = progress_of(shown), list(shown.looks.select_related("created_by"))
    page = page_of(request, [number for number, relevant, _ in shown.answers or [] if relevant])
    context: dict[str, Any] = {
        "review": shown.review,
        "sample": shown,
        "progress": progress,
        "sentence": wording.sentence_of(shown, progress),
        "notes": list(wording.notes_of(shown)),
        "result": result_of(shown),
        "page": page,
        "relevant": documents_numbered(access.matter, list(page)),
        "looks": looks,
        "repeated_looks": wording.REPEATED_LOOKS,
    }
    if looks:
        look = next((each for each in looks if str(each.round) == request.GET.get("round")), looks[-1])
        context |= {"look": look, "look_sentence": wording.look_sentence(look), "cut_offs": measured(look)}
    return render(request, "validation/sample.html", context)


@matter_page(Role.SUPERVISOR)
@require_POST
def finish(request: HttpRequest, access: Access, pk: int, sample: int) -> HttpResponse:
    finish_sample(shown := _sample(access, pk, sample), actor=access.user)
    return redirect(shown)


@matter_page(Role.SUPERVISOR)
def abandon(request: HttpRequest, access: Access, pk: int, sample: int) -> HttpResponse:
    shown, form = _sample(access, pk, sample), AbandonForm(posted(request))
    if form.is_valid():
        with refusals_shown_on(form):
            abandon_sample(shown, **form.cleaned_data, actor=access.user)
            return redirect(shown)
    context = {"heading": f"Abandon {str(shown).lower()}", "lead": shown.review.name, "form": form}
    return render(request, "form_page.html", context | {"action": "Abandon", "back": shown.get_absolute_url()})


@matter_page(Role.SUPERVISOR)
@require_POST
def look(request: HttpRequest, access: Access, pk: int, sample: int) -> HttpResponse:
    take_look(shown := _sample(access, pk, sample), actor=access.user)
    return redirect(f"{shown.get_absolute_url()}#ranking")


@matter_page(Role.SUPERVISOR)
def table(request: HttpRequest, access: Access, pk: int, sample: int, table: str) -> HttpResponseBase:
    return download(_sample(access, pk, sample), table, actor=access.user)


def _sample(access: Access, pk: int, sample: int) -> Sample:
    return access_sample(access_review(access, pk), sample)
