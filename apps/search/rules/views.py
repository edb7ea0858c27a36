from contextlib import suppress
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.loader import render_to_string
from django.views.decorators.http import require_POST

from apps.coding.blindness import blind_to
from apps.documents.models import Document
from apps.matters.access import Access, matter_page
from apps.matters.errors import Conflict, Refusal
from apps.matters.models import Matter, Role
from apps.matters.pages import page_of, posted, refusals_shown_on
from apps.search.models import RuleBase
from apps.search.rules.applying import part_query
from apps.search.rules.assessing import is_behind
from apps.search.rules.bases import RANKING, access_base, count_again, delete_base, save_base
from apps.search.rules.words import Words
from apps.search.searching import BadQuery, Searcher
from apps.search.terms.coded import yes_no_fields
from apps.search.terms.queries import mistake_of

Rule = dict[str, Any]


class BaseForm(forms.Form):
    name = forms.CharField(max_length=200)
    method = forms.ChoiceField(choices=RuleBase.Method.choices, initial=RuleBase.Method.ORDERED)
    scope = forms.CharField(required=False, help_text="A query. Empty for every document.")
    field: "forms.ModelChoiceField[Any]" = forms.ModelChoiceField(
        None, label="Compare with the coding of", required=False, empty_label="No field"
    )

    def __init__(self, data: Any, matter: Matter, **initial: Any) -> None:
        super().__init__(data, initial=initial)
        self.fields["field"].queryset = yes_no_fields(matter)  # type: ignore[attr-defined]


class EditForm(BaseForm):
    threshold = forms.FloatField(widget=forms.NumberInput({"step": "any"}))
    version = forms.IntegerField(min_value=0, max_value=1 << 30, widget=forms.HiddenInput)


@matter_page(Role.SUPERVISOR)
def bases(request: HttpRequest, access: Access) -> HttpResponse:
    return render(request, "search/rule_bases.html", {"page": page_of(request, access.matter.rule_bases.all())})


@matter_page(Role.SUPERVISOR)
def new_base(request: HttpRequest, access: Access) -> HttpResponse:
    form = BaseForm(posted(request), access.matter, field=yes_no_fields(access.matter).first())
    if form.is_valid():
        with refusals_shown_on(form):
            return redirect(save_base(RuleBase(matter=access.matter), **form.cleaned_data, actor=access.user))
    context = {"heading": "New rule base", "form": form, "action": "Create", "back": request.path.removesuffix("new/")}
    return render(request, "form_page.html", context)


@matter_page(Role.SUPERVISOR)
def base(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    shown = access_base(access.matter, pk)
    form = EditForm(posted(request), access.matter, **{name: getattr(shown, name) for name in EditForm.base_fields})
    rules = _typed_rules(request) if form.is_bound else shown.rules
    if form.is_valid():
        try:
            return redirect(
                save_base(access_base(access.matter, pk), **form.cleaned_data, rules=rules, actor=access.user)
            )
        except Conflict as conflict:
            typed = {rule["query"] for rule in rules}
            rules += [rule for rule in shown.rules if rule["query"] not in typed]
            form = EditForm(request.POST.dict() | {"version": shown.version}, access.matter)
            form.add_error(
                None, f"{conflict} Its rules that you did not have are now last. Check them, and save again."
            )
        except Refusal as refusal:
            form.add_error(None, str(refusal))
        with suppress(Refusal):
            _mark_mistakes(access.matter, rules)
    context = {
        "base": shown,
        "job": shown.job,
        "form": form,
        "rules": rules or [{"weight": 1}],
        "filter": part_query(shown),
        "behind": is_behind(shown),
        "assessment": _with_documents(shown),
        "reviews": access.matter.reviews.filter(order=RANKING, order_argument=str(pk)),
    }
    return render(request, "search/rule_base.html", context)


@matter_page(Role.SUPERVISOR)
@require_POST
def count(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    return redirect(count_again(access_base(access.matter, pk), actor=access.user))


@matter_page(Role.SUPERVISOR)
@require_POST
def delete(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    doomed = access_base(access.matter, pk)
    delete_base(doomed, actor=access.user)
    messages.success(request, f"{doomed} is deleted. The audit log keeps its rules.")
    return redirect("rule-bases", access.matter.slug)


@matter_page(Role.SUPERVISOR)
def words(request: HttpRequest, access: Access, pk: int) -> HttpResponse:
    shown, prefix = access_base(access.matter, pk), request.GET.get("prefix", "").strip()
    context: dict[str, Any] = {"base": shown, "prefix": prefix}
    try:
        found = Words(shown)
        if prefix:
            context["entries"], context["after"] = found.starting(prefix, request.GET.get("after", ""))
        else:
            context["entries"] = found.separating()
    except Refusal as refusal:
        context["trouble"] = str(refusal)
    return render(request, "search/rule_words.html", context)


def panel(request: HttpRequest, access: Access, document: Document) -> str:
    known = list(access.matter.rule_bases.only("matter", "name")) if access.supervises else []
    if not known or document.number in blind_to(access.matter, access.user):
        return ""
    return render_to_string("search/rule_panel.html", {"bases": known}, request)


def _typed_rules(request: HttpRequest) -> list[Rule]:
    rules = []
    for query, verdict, points in zip(*map(request.POST.getlist, ("query", "verdict", "points")), strict=False):
        try:
            weight = float(points or 1)
        except ValueError:
            weight = 0  # Refused when it is saved.
        if query := query.replace("\0", "").strip():
            rules.append({"query": query, "weight": -abs(weight) if verdict == "against" else weight})
    return rules


def _mark_mistakes(matter: Matter, rules: list[Rule]) -> None:
    searcher = Searcher(matter, supervises=True)
    for rule in rules:
        try:
            searcher.read(rule["query"])
        except BadQuery as error:
            rule["mistake"] = mistake_of(error)


def _with_documents(base: RuleBase) -> dict[str, Any] | None:
    if (assessment := base.assessment) and assessment["whole"]:
        rows = [*assessment["rules"], assessment["whole"], assessment["rest"]]
        numbers = list({number for row in rows for number in row["first_wrong"]})
        documents = {each.number: each for each in Document.objects.numbered(base.matter, numbers)}
        for row in rows:
            row["wrong_documents"] = [documents[number] for number in row["first_wrong"]]
    return assessment
