from typing import Any

from django import forms

from apps.coding.models import Field
from apps.matters.models import Matter
from apps.modeling.models import Request
from apps.modeling.reviews import MAX_BATCH, MAX_REQUEST


class Prose(forms.CharField):
    def __init__(self, rows: int, **options: Any) -> None:
        super().__init__(max_length=MAX_REQUEST, widget=forms.Textarea(attrs={"rows": rows}), **options)

    def to_python(self, value: Any) -> str:
        return (super().to_python(value) or "").replace("\r\n", "\n")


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


class NewReviewForm(RequestForm):
    field_order = ["name"]
    name = forms.CharField(max_length=200, widget=forms.TextInput(attrs={"autofocus": True}))
    field = forms.ModelChoiceField(
        Field.objects.none(),
        label="Field to code",
        required=False,
        empty_label="A field of its own",
        help_text="The first review takes Responsive. Reviews that share a field share their decisions.",
    )

    def __init__(self, data: Any, matter: Matter) -> None:
        super().__init__(data)
        yes_no = matter.fields.filter(kind=Field.Kind.YES_NO, retired=False)
        self.fields["field"].queryset = yes_no  # type: ignore[attr-defined]


class ReviseForm(RequestForm):
    change = forms.ChoiceField(
        label="How does this version differ?",
        choices=Request.Change.choices,
        widget=forms.RadioSelect,
        help_text="Decisions in doubt stop training the model, and their documents are queued again by score.",
    )


class ReviewSettingsForm(forms.Form):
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
