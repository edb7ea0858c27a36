from typing import Any

from django import forms

from apps.coding.fields import RESPONSIVE
from apps.coding.models import Field
from apps.matters.models import Matter
from apps.modeling.core.protocol_names import CAL, NAMES
from apps.modeling.models import MODEL, Request
from apps.modeling.reviews import MAX_BATCH, MAX_RATE, MAX_REQUEST
from apps.modeling.searches import searches

TYPED = ("bm25", "concept", "like")  # The orders whose argument is typed in.


class Prose(forms.CharField):
    def __init__(self, rows: int, **options: Any) -> None:
        super().__init__(max_length=MAX_REQUEST, widget=forms.Textarea(attrs={"rows": rows}), **options)

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")


class SavedSearchChoice(forms.TypedChoiceField):
    """Gives a saved search's id or, where `empty` names that choice, None."""

    def __init__(self, matter: Matter, empty: str = "", **options: Any) -> None:
        choices = [("", empty or "Choose a saved search"), *searches().saved_choices(matter)]
        super().__init__(choices=choices, coerce=int, empty_value=None, required=not empty, **options)


class TuckedAway(forms.Select):
    """The form shows it only to those who open its heading."""


class OrderForm(forms.Form):
    """One list offers each ranking with its argument, as KIND:ARGUMENT. Keywords alone have theirs typed."""

    order = forms.ChoiceField(
        label="Order of the queue", required=False, help_text="The model learns from every decision, in any order."
    )
    order_argument = Prose(
        2,
        label="Keywords",
        required=False,
        help_text="A query, as on the Search page; for an order by likeness, the text or the document's id.",
    )

    def __init__(self, data: Any, matter: Matter, **options: Any) -> None:
        super().__init__(data, **options)
        choices = dict([(MODEL, "The model's: likeliest first"), *searches().order_choices(matter)])
        self.fields["order"].choices = choices  # type: ignore[attr-defined]
        if (chosen := f"{self.initial.get('order')}:{self.initial.get('order_argument')}") in choices:
            self.initial = {**self.initial, "order": chosen, "order_argument": ""}

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        kind, _, argument = (data.get("order") or MODEL).partition(":")
        return data | {"order": kind, "order_argument": data.get("order_argument", "") if kind in TYPED else argument}


class RequestForm(forms.Form):
    request = Prose(
        6,
        label="Request for production",
        help_text="What is sought, in plain words. The first documents are ranked by these words alone.",
    )
    guidance = Prose(
        4,
        label="Guidance for reviewers (optional)",
        required=False,
        help_text="Criteria, exclusions and examples, shown beside every document. The model never sees them.",
    )


class NewReviewForm(RequestForm, OrderForm):
    name = forms.CharField(max_length=200, widget=forms.TextInput(attrs={"autofocus": True}))
    field = forms.ModelChoiceField(
        Field.objects.none(),
        label="Field to code",
        required=False,
        empty_label="A field of its own",
        help_text="The yes/no answer that reviewers give. Reviews that share a field share their decisions.",
    )
    protocol = forms.TypedChoiceField(
        choices=list(NAMES.items()),
        required=False,
        empty_value=CAL,
        widget=TuckedAway(),
        help_text="Keep CAL unless the parties have agreed on another. The review's Protocol tab explains each.",
    )

    def __init__(self, data: Any, matter: Matter, **options: Any) -> None:
        super().__init__(data, matter, **options)
        self.fields["scope"] = SavedSearchChoice(
            matter, "Every document", help_text="A saved search. What it does not find is culled from this review."
        )
        self.order_fields(["name", "request", "guidance", "scope", "order", "order_argument"])
        yes_no = matter.fields.filter(kind=Field.Kind.YES_NO, retired=False)
        choice: Any = self.fields["field"]
        if unused := yes_no.filter(name=RESPONSIVE, reviews=None).first():  # Which is what no choice gives.
            yes_no, choice.empty_label = yes_no.exclude(pk=unused.pk), RESPONSIVE
        choice.queryset = yes_no


class ReviseForm(RequestForm):
    change = forms.ChoiceField(
        label="How does this version differ?",
        choices=Request.Change.choices,
        widget=forms.RadioSelect,
        help_text="Decisions in doubt stop training the model, and their documents are queued again by score.",
    )


class ReviewSettingsForm(OrderForm):
    field_order = ["name"]
    name = forms.CharField(max_length=200)
    batch = forms.IntegerField(
        label="Decisions per round",
        min_value=1,
        max_value=MAX_BATCH,
        help_text="The model retrains once this many are waiting. 1 needs the least reading; nobody waits for it.",
    )
    families = forms.BooleanField(
        label="Serve families together",
        required=False,
        help_text="A message and its attachments go to one reviewer, the likeliest of them first.",
    )
    hourly_rate = forms.FloatField(
        label="Hourly rate (optional)",
        required=False,
        min_value=0,
        max_value=MAX_RATE,
        help_text="What an hour of one reviewer's time costs, for the dashboard's forecast. Reviewers never see it.",
    )
    currency = forms.CharField(label="Currency (optional)", required=False, max_length=8, help_text="Such as $ or EUR.")
