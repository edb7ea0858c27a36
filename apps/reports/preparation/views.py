from dataclasses import astuple
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils import timezone
from django.views.decorators.http import require_POST

from apps.documents.models import Document
from apps.documents.spreadsheets import table_response
from apps.documents.viewing import access_document
from apps.matters.access import Access, matter_page
from apps.matters.errors import Refusal
from apps.matters.models import Role
from apps.matters.pages import posted, refusals_shown_on
from apps.modeling.core.text.boilerplate import FEWEST_SUBJECTS
from apps.modeling.preparation.changes import change_preparation, history
from apps.modeling.preparation.models import in_force, latest
from apps.modeling.preparation.previews import preview
from apps.modeling.preparation.samples import LEARNT_FROM, draft
from apps.reports.preparation.forms import PreparationForm, described

SHOWN_TERMS = 25


@matter_page(Role.SUPERVISOR)
def preparation(request: HttpRequest, access: Access) -> HttpResponse:
    matter = access.matter
    newest = latest(matter)
    form = PreparationForm(posted(request), newest.preparation)
    if form.is_valid():
        with refusals_shown_on(form):
            saved = change_preparation(matter, form.preparation, reason=form.cleaned_data["reason"], actor=access.user)
            messages.success(request, f"Version {saved.version} is saved.")
            return redirect("preparation", matter.slug)
    context = {
        "form": form,
        "spared": request.POST.getlist("spared"),
        "newest": newest,
        "current": in_force(matter),
        "history": [(entry, described(entry.changes)) for entry in history(matter)],
        "identifier": request.POST.get("document", request.GET.get("document", "")),
    }
    return render(request, "preparation/preparation.html", context)


@matter_page(Role.SUPERVISOR)
@require_POST
def show_preview(request: HttpRequest, access: Access) -> HttpResponse:
    form = PreparationForm(request.POST, latest(access.matter).preparation)
    context: dict[str, Any] = {"form": form, "fewest": FEWEST_SUBJECTS, "learnt_from": LEARNT_FROM}
    context["spared"] = request.POST.getlist("spared")
    if form.is_valid():
        chosen = form.preparation
        context |= {"chosen": chosen, "passages": draft(access.matter, chosen).learnt}
        context["changes"] = described(chosen.changes_from(in_force(access.matter).preparation))
        try:
            document = _document(request, access)
        except Refusal as refusal:
            context["refusal"] = refusal
        else:
            steps = preview(document, chosen)
            words = [term for term in steps.terms if term.block == "words"]
            blocks = {"Words": words, "Metadata": steps.terms[len(words) :]}
            tables = [(name, terms[:SHOWN_TERMS], len(terms)) for name, terms in blocks.items()]
            context |= {"document": document, "steps": steps, "tables": tables}
    return render(request, "preparation/preview.html", context)


@matter_page(Role.SUPERVISOR)
@require_POST
def terms_csv(request: HttpRequest, access: Access) -> HttpResponseBase:
    form = PreparationForm(request.POST, latest(access.matter).preparation)
    if not form.is_valid():
        raise Refusal("The terms cannot be listed until the options are put right.")
    document = _document(request, access)
    rows = map(astuple, preview(document, form.preparation).terms)
    return table_response(
        f"terms-{document.identifier}", [("Term", "Block", "Count", "Tf", "Idf", "Weight"), *rows], "csv"
    )


@matter_page(Role.SUPERVISOR)
def history_csv(request: HttpRequest, access: Access) -> HttpResponseBase:
    versions: list[Any] = [("Version", "State", "Changes", "Reason", "Saved by", "Saved", "In force from", "Rounds")]
    passages: list[Any] = [("Version", "Passage", "Documents in the sample", "Removed")]
    for entry in history(access.matter):
        record, removed = entry.record, set(entry.record.removed)
        times = [at and timezone.localtime(at) for at in (record.created_at if record.pk else None, record.in_force_at)]
        changes = "; ".join(described(entry.changes))
        versions.append((record.version, entry.state, changes, record.reason, record.created_by, *times, entry.rounds))
        passages += [(record.version, *passage, passage.text in removed) for passage in record.learnt]
    return table_response("text-preparation", {"Versions": versions, "Boilerplate": passages}, "csv")


def _document(request: HttpRequest, access: Access) -> Document:
    if identifier := request.POST.get("document", "").strip():
        try:
            return access_document(access, identifier=identifier)
        except Http404:
            raise Refusal(f"No document has the id {identifier[:255]!r}.") from None
    if first := Document.objects.of(access.matter).filter(rankable=True).first():
        return access_document(access, number=first.number)
    raise Refusal("There is no text to preview yet. Load some documents; options saved now will apply to them.")
