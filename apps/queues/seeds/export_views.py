"""The page and the API routes that export a review's model."""

from collections import Counter
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.documents.spreadsheets import table_response
from apps.matters.access import Access, matter_page
from apps.matters.attachments import attachment
from apps.matters.endpoints import MatterEndpoint
from apps.matters.errors import Refusal
from apps.matters.models import Role
from apps.matters.pages import posted, refusals_shown_on
from apps.modeling.core.portable import EXPORTED, GUARDED
from apps.modeling.portable.exporting import WARNING, draft_of, export_model
from apps.modeling.reviews import access_review

MOST_ROUNDS = 2**31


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
            return _file(export_model(review, draft, **pruning, actor=access.user))
    form.initial["round"], sizes = draft.round, Counter(term.kind for term in draft.terms)
    counted = [(kind, f"{name} ({sizes[kind]:,})") for kind, name in GUARDED.items()]
    form.fields["include"].choices = counted  # type: ignore[attr-defined]
    return render(request, "seeds/export.html", context | {"draft": draft})


class PortableTerm(serializers.Serializer[Any]):
    term = serializers.CharField()
    weight = serializers.FloatField()
    kind = serializers.CharField(help_text=f"word, or one that is left out unless asked for: {', '.join(GUARDED)}.")


class PortableDraft(serializers.Serializer[Any]):
    warning = serializers.CharField()
    round = serializers.IntegerField()
    trained_on = serializers.IntegerField()
    terms = PortableTerm(many=True)


class PortablePruning(serializers.Serializer[Any]):
    round = serializers.IntegerField(
        min_value=0, max_value=MOST_ROUNDS, default=None, help_text="The one whose terms you read, or else the newest."
    )
    include = serializers.MultipleChoiceField(choices=list(GUARDED), default=set, help_text="Kinds of term to keep.")
    keep = serializers.ListField(
        child=serializers.CharField(max_length=1000), default=list, max_length=EXPORTED, help_text="Single such terms."
    )
    without = serializers.ListField(
        child=serializers.CharField(max_length=1000), default=list, max_length=5 * EXPORTED, help_text="Terms or words."
    )


class PortableModel(MatterEndpoint):
    read_role = Role.SUPERVISOR

    @extend_schema(responses=PortableDraft)
    def get(self, request: Request, pk: int) -> Response:
        """The terms that an export would draw on, to be read first. Supervisors only."""
        draft = draft_of(access_review(self.access, pk))
        return Response(PortableDraft(vars(draft) | {"warning": WARNING}).data)

    @extend_schema(request=PortablePruning, responses={200: OpenApiTypes.OBJECT})
    def post(self, request: Request, pk: int) -> HttpResponse:
        """Export the model as JSON. Its terms come from the client's documents. Supervisors only."""
        review, body = access_review(self.access, pk), self.valid(PortablePruning)
        return _file(export_model(review, draft_of(review, body.pop("round")), **body, actor=self.access.user))


class PortableTable(MatterEndpoint):
    read_role = Role.SUPERVISOR

    @extend_schema(responses={200: OpenApiTypes.BINARY})
    def get(self, request: Request, pk: int, ending: str) -> HttpResponseBase:
        """The terms that an export would draw on, as csv or xlsx. Supervisors only."""
        review = access_review(self.access, pk)
        return table_response(f"{review.name} terms", [("Term", "Weight", "Kind"), *draft_of(review).terms], ending)


def _file(content: str) -> HttpResponse:
    return HttpResponse(content, content_type="application/json", headers=attachment("model.json"))
