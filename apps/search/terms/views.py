from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from apps.documents.models import Document
from apps.matters.access import Access, matter_page
from apps.matters.models import Matter, Role
from apps.matters.pages import page_of, posted, refusals_shown_on
from apps.search.core.term_lists import MOST_BYTES, TermList
from apps.search.models import TermReport, TermReportSet
from apps.search.terms import searches
from apps.search.terms.coded import yes_no_fields
from apps.search.terms.exporting import export_report
from apps.search.terms.reports import access_report, list_given, run_again, start_report, stored_set

MISSED_A_PAGE = 10


class ReportForm(forms.Form):
    name = forms.CharField(max_length=200, required=False, help_text="It heads the export.")
    text = forms.CharField(
        label="Terms",
        required=False,
        max_length=MOST_BYTES,
        widget=forms.Textarea(
            {
                "rows": 9,
                "spellcheck": "false",
                "placeholder": "price w/5 cap*\n“special purpose entity”\nraptor OR ljm",
            }
        ),
        help_text="One a line. Numbers and bullets are left out.",
    )
    file = forms.FileField(label="Or a text, CSV or Excel file", required=False)
    scope = forms.CharField(required=False, help_text="A query, such as date:2000..2001. Empty for every document.")
    field: "forms.ModelChoiceField[Any]" = forms.ModelChoiceField(
        None,
        label="Compare with the coding of",
        required=False,
        empty_label="No field",
        help_text="Shows what the terms miss. This stays out of the export unless you ask for it.",
    )

    def __init__(self, request: HttpRequest, matter: Matter, earlier: TermReport | None) -> None:
        fields = yes_no_fields(matter)
        initial: dict[str, Any] = {"field": fields.first()}
        if earlier:
            initial = {"name": earlier.name, "scope": earlier.scope, "field": earlier.field}
            initial["text"] = "\n".join(earlier.terms)
        super().__init__(posted(request), request.FILES or None, initial=initial)
        self.fields["field"].queryset = fields  # type: ignore[attr-defined]


@matter_page(Role.SUPERVISOR)
def reports(request: HttpRequest, access: Access) -> HttpResponse:
    listed = access.matter.term_reports.select_related("job__created_by").defer("terms", "rows", "suggestions")
    return render(request, "search/term_reports.html", {"page": page_of(request, listed)})


@matter_page(Role.SUPERVISOR)
def new_report(request: HttpRequest, access: Access, pk: int | None = None) -> HttpResponse:
    earlier = None if pk is None else access_report(access.matter, pk)
    form = ReportForm(request, access.matter, earlier)
    if form.is_valid():
        with refusals_shown_on(form):
            given = form.cleaned_data
            text, file = given.pop("text"), given.pop("file")
            if earlier and text.splitlines() == earlier.terms:  # Left as the form offered it.
                listed = list_given(file=file) if file else TermList(earlier.terms, earlier.notes)
            else:
                listed = list_given(text, file)
            return redirect(start_report(access.matter, listed, **given, earlier=earlier, actor=access.user))
    return render(request, "search/new_term_report.html", {"form": form, "earlier": earlier})


@matter_page(Role.SUPERVISOR)
def report(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    shown = access_report(access.matter, pk)
    page = page_of(request, stored_set(shown, TermReportSet.Name.MISSED), MISSED_A_PAGE)
    context = {
        "report": shown,
        "job": shown.job,
        "totals": searches.totals_of(shown),
        "rows": searches.rows_of(shown),
        "suggestions": searches.suggestions_of(shown),
        "page": page,
        "missed": Document.objects.numbered(access.matter, list(page)).order_by("pk"),
    }
    return render(request, "search/term_report.html", context)


@matter_page(Role.SUPERVISOR)
@require_POST
def again(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    shown = access_report(access.matter, pk)
    chosen = request.POST.get("add")
    adding = [row["term"] for row in shown.suggestions if chosen in (row["term"], "*")]
    return redirect(run_again(shown, adding=adding, actor=access.user))


@matter_page(Role.SUPERVISOR)
def export(request: HttpRequest, access: Access, pk: int) -> HttpResponseBase:
    format, work_product = request.GET.get("as", "xlsx"), request.GET.get("work_product") == "1"
    return export_report(access_report(access.matter, pk), format, work_product=work_product, actor=access.user)
