"""The overview of privilege review, and the screen's pages."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from apps.coding.blindness import blind_to
from apps.documents.numbers import numbers_for_review
from apps.matters.access import Access, matter_page
from apps.matters.models import Role
from apps.matters.pages import posted, refusals_shown_on
from apps.modeling.suggestions.predictions import predictions_of
from apps.modeling.suggestions.switching import active_suggesters
from apps.productions.core.screen_entries import STARTER_TERMS, Entry, Kind
from apps.productions.privilege.claims import privilege_fields
from apps.productions.privilege.hits import screening_job
from apps.productions.privilege.lists import changes_in, counts_of, entries_of, read_lists, save_screen
from apps.productions.privilege.readers import may_review_privilege, readers_of, reviewers_of, set_readers
from apps.productions.privilege.responsive import responsive_families
from apps.productions.privilege.samples import result_of
from apps.productions.privilege.screen import screen_state
from apps.productions.privilege.summary import summary_of

HELP = {
    Kind.ATTORNEY: "One a line, with any addresses: Jane Doe <jdoe@acme.com>, or Doe, Jane. "
    "Add their staff, and other names that they go by: Robert (Bob) Smith.",
    Kind.FIRM: "One a line: a name, a domain or both, as in Hale & Marsh LLP, halemarsh.com.",
    Kind.TERM: "One query a line, as in a search.",
}


class ScreenForm(forms.Form):
    version = forms.IntegerField(widget=forms.HiddenInput)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for kind in Kind:
            box = forms.Textarea(attrs={"rows": 16, "spellcheck": "false", "wrap": "off"})
            self.fields[kind] = forms.CharField(required=False, strip=False, widget=box, help_text=HELP[kind])
            self.fields[f"{kind}_file"] = forms.FileField(required=False, label="Add from a text, CSV or Excel file")

    @property
    def lists(self) -> list[tuple[forms.BoundField, forms.BoundField]]:
        return [(self[kind], self[f"{kind}_file"]) for kind in Kind]


@matter_page()
def overview(request: HttpRequest, access: Access) -> HttpResponse:
    matter = access.matter
    if not may_review_privilege(matter, access.user):
        raise Http404
    if access.supervises and (job := screening_job(matter)):
        return render(request, "privilege/screening.html", {"job": job})
    state, fields, hidden = screen_state(matter), privilege_fields(matter), blind_to(matter, access.user)
    live, sample = numbers_for_review(matter) - hidden, matter.privilege_samples.last()
    predictions = predictions_of(fields.deciding[0])
    context = {
        "state": state,
        "responsive": summary_of(state, responsive_families(matter) & live),
        "everything": summary_of(state, live),
        "result": sample and result_of(sample),
        "claiming": fields.claiming,
        "has_model": active_suggesters(matter).filter(field__in=fields.deciding).exists(),
        "model_trusted": predictions and predictions.suggestible,
        "reviewers": reviewers_of(matter),
        "readers": readers_of(matter),
    }
    return render(request, "privilege/overview.html", context)


@matter_page(Role.SUPERVISOR)
@require_POST
def readers(request: HttpRequest, access: Access) -> HttpResponse:
    set_readers(access.matter, request.POST.getlist("reader"), actor=access.user)
    messages.success(request, "The second-level reviewers are saved.")
    return redirect("privilege", access.matter.slug)


@matter_page(Role.SUPERVISOR)
def screen(request: HttpRequest, access: Access) -> HttpResponse:
    if job := screening_job(access.matter):
        return render(request, "privilege/screening.html", {"job": job})
    state = screen_state(access.matter)
    counts = counts_of(state, responsive_families(access.matter))
    versions = list(changes_in(list(access.matter.privilege_screens.select_related("created_by"))))
    lists = [(kind, [each for each in counts if each.entry.kind == kind]) for kind in Kind]
    return render(request, "privilege/screen.html", {"state": state, "lists": lists, "versions": versions[::-1]})


@matter_page(Role.SUPERVISOR)
def edit_screen(request: HttpRequest, access: Access) -> HttpResponse:
    """`?from=N` starts from an earlier version."""
    screens, wanted = access.matter.privilege_screens, request.GET.get("from", "")
    last = screens.last()
    start = get_object_or_404(screens, version=wanted) if wanted.isdecimal() and len(wanted) < 10 else last
    initial = _as_typed(entries_of(start)) if start else {Kind.TERM: "\n".join(STARTER_TERMS)}
    form = ScreenForm(
        posted(request), request.FILES or None, initial={**initial, "version": last.version if last else 0}
    )
    if form.is_valid():
        with refusals_shown_on(form):
            said = form.cleaned_data
            found = read_lists(said, {kind: said[f"{kind}_file"] for kind in Kind})
            saved = save_screen(access.matter, found.entries, after=said["version"], actor=access.user)
            messages.success(request, f"The screen is at version {saved.version}. Check how each entry was read.")
            for note in found.notes:
                messages.warning(request, note)
            return redirect("privilege-screen", access.matter.slug)
    return render(request, "privilege/edit_screen.html", {"form": form, "start": start, "starter": STARTER_TERMS})


def _as_typed(entries: list[Entry]) -> dict[Kind, str]:
    return {kind: "\n".join(entry.text for entry in entries if entry.kind == kind) for kind in Kind}
