from typing import Any

from django import forms
from django.http import HttpRequest

from apps.matters.pages import posted
from apps.modeling.core.learners import DEFAULT, LEARNERS
from apps.modeling.models import Review
from apps.modeling.reviews import MAX_REQUEST
from apps.protocols.core.protocol import NAMES
from apps.reports.core.methods import PROTOCOLS
from apps.reports.studies.planning import BATCH, REPEATS
from apps.search.saved.for_reviews import saved_choices
from apps.search.terms.coded import yes_no_fields
from apps.validation.fields import Count, Percentage

SECTIONS = {
    "answers": ("search", "field", "qrels", "topic", "listed_only"),
    "methods": ("protocols", "learners", "keywords"),
    "more": (
        "name",
        "request",
        "repeats",
        "seed_hits",
        "batch",
        "control_size",
        "round_size",
        "misses",
        "false_alarms",
    ),
}


class StudyForm(forms.Form):
    search = forms.TypedChoiceField(label="Documents", required=False, coerce=int, empty_value=None)
    field: "forms.ModelChoiceField[Any]" = forms.ModelChoiceField(
        None, label="Take the answers from", empty_label=None, help_text="Every one of the documents must be coded."
    )
    qrels = forms.FileField(label="Or from qrels", required=False, help_text="Lines of TOPIC 0 DOCUMENT RELEVANCE.")
    topic = forms.CharField(required=False, help_text="If the qrels have several.")
    listed_only = forms.BooleanField(
        label="Only the documents that the qrels list", required=False, help_text="Otherwise the rest are not relevant."
    )
    protocols = forms.MultipleChoiceField(
        choices=[(kind, NAMES[kind]) for kind in PROTOCOLS], initial=PROTOCOLS, widget=forms.CheckboxSelectMultiple
    )
    learners = forms.MultipleChoiceField(
        choices=[(name, learner.label) for name, learner in LEARNERS.items()],
        initial=[DEFAULT],
        widget=forms.CheckboxSelectMultiple,
        help_text="Each runs under each protocol.",
    )
    keywords = forms.CharField(
        label="Keyword query",
        required=False,
        widget=forms.Textarea({"rows": 2, "spellcheck": "false"}),
        help_text="For the keyword and BM25 baselines. Empty for any of the request's words.",
    )
    name = forms.CharField(max_length=200, required=False)
    request = forms.CharField(max_length=MAX_REQUEST, widget=forms.Textarea({"rows": 3}))
    repeats = Count(initial=REPEATS, help_text="Each has other random draws.")
    seed_hits = Count(label="Best keyword hits as seeds", initial=0, help_text="0 starts from the request alone.")
    batch = Count(label="CAL's batch", initial=BATCH, help_text="Documents read between rounds.")
    control_size = Count(label="Control set", required=False, help_text="Empty for the usual size, 0 for none.")
    round_size = Count(label="Training round", required=False, help_text="Empty for the usual size.")
    misses = Percentage(label="Reviewer misses, % of relevant", initial=0)
    false_alarms = Percentage(label="Reviewer's false alarms, % of others", initial=0)

    def __init__(self, request: HttpRequest, review: Review) -> None:
        initial = {"field": review.field, "request": review.request.text}
        super().__init__(posted(request), request.FILES or None, initial=initial)
        self.fields["field"].queryset = yes_no_fields(review.matter)  # type: ignore[attr-defined]
        self.fields["search"].choices = [("", "The whole matter"), *saved_choices(review.matter)]  # type: ignore[attr-defined]

    @property
    def has_hidden_errors(self) -> bool:
        return any(name in self.errors for name in SECTIONS["more"])

    @property
    def sections(self) -> dict[str, list[Any]]:
        """Each as form.html takes its fields."""
        return {title: [(self[name], self[name].errors) for name in names] for title, names in SECTIONS.items()}
