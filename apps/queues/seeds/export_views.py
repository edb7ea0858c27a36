"""The page that exports a review's model."""

from collections import Counter
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from apps.matters.access import Access, matter_page
from apps.matters.errors import Refusal
from apps.matters.models import Role
from apps.matters.pages import posted, refusals_shown_on
from apps.modeling.core.portable import GUARDED
from apps.modeling.portable.exporting import WARNING, draft_of, export_model
from apps.modeling.reviews import access_review
from apps.queues.seeds.downloads import model_response
from apps.queues.seeds.export_api import MOST_ROUNDS


class ExportForm(forms.Form):
    round = forms.IntegerField(min_value=0, max_value=MOST_ROUNDS, widget=forms.HiddenInput)
    include = forms.MultipleChoiceField(
        label="Left out unless you tick them", choices=GUARDED, required=False, widget=forms.CheckboxSelectMultiple
    )
    words = forms.CharField(
        label="Also leave out these words",
        required=False,
        max_length=50_000,
        widget=forms.Textarea(attrs={"rows": 3}),
        help_text="One a line. Each goes in all its forms, with the phrases that hold it.",
    )
    kept = forms.CharField(required=False, strip=False, widget=forms.HiddenInput)
    struck = forms.CharField(required=False, strip=False, widget=forms.HiddenInput)


@matter_page(Role.SUPERVISOR)
def export(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    review, form = access_review(access, pk), ExportForm(posted(request))
    context: dict[str, Any] = {"review": review, "form": form, "warning": WARNING}
    try:
        draft = draft_of(review, form.cleaned_data["round"] if form.is_valid() else None)
    except Refusal as refusal:
        return render(request, "seeds/export.html", context | {"trouble": str(refusal)})
    if form.is_valid():
        with refusals_shown_on(form):
            typed = form.cleaned_data
            without = [line.strip() for line in f"{typed['words']}\n{typed['struck']}".splitlines() if line.strip()]
            pruning = {"include": typed["include"], "keep": typed["kept"].splitlines(), "without": without}
            return model_response(export_model(review, draft, **pruning, actor=access.user))
    form.initial["round"], sizes = draft.round, Counter(term.kind for term in draft.terms)
    counted = [(kind, f"{name} ({sizes[kind]:,})") for kind, name in GUARDED.items()]
    form.fields["include"].choices = counted  # type: ignore[attr-defined]
    return render(request, "seeds/export.html", context | {"draft": draft})
