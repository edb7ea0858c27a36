from typing import Any

from django import forms
from django.http import Http404

from apps.documents.models import Document
from apps.documents.viewing import access_document
from apps.matters.access import Access
from apps.modeling.reviews import LEAST_GOAL, MAX_REASON, MOST_GOAL
from apps.validation.fields import Percentage


def _goal(label: str, help_text: str) -> Percentage:
    return Percentage(label=label, help_text=help_text, min_value=LEAST_GOAL * 100, max_value=round(MOST_GOAL * 100, 6))


class SettingsForm(forms.Form):
    certify = forms.BooleanField(
        label="Certify recall", required=False, help_text="Random documents are mixed, unmarked, into the queue."
    )
    target = _goal(label="Target recall, in percent", help_text="It is fixed once the first document is drawn.")
    confidence = _goal(label="Confidence, in percent", help_text="So is this.")
    complete = forms.BooleanField(
        label="The collection is complete",
        required=False,
        help_text="Or this tranche is. Until then only a few are drawn, since a further load starts a new certificate.",
    )


class VouchingForm(forms.Form):
    statement = forms.CharField(
        label="Who read these documents, and for what request?",
        max_length=MAX_REASON,
        widget=forms.Textarea(attrs={"rows": 3}),
        help_text="They will count as read, and the relevant ones as found. This goes on record and cannot be undone.",
    )


class UnopenableForm(forms.Form):
    document = forms.CharField(label="The document's id", max_length=255)
    reason = forms.CharField(
        label="What was tried",
        max_length=MAX_REASON,
        help_text="It is no longer served. If it is a draw, it counts as not relevant, and the certificate says so.",
    )

    def __init__(self, data: Any, access: Access, **options: Any) -> None:
        super().__init__(data, **options)
        self.access = access

    def clean_document(self) -> Document:
        try:
            return access_document(self.access, identifier=self.cleaned_data["document"])
        except Http404 as error:
            raise forms.ValidationError("No document has that id.") from error
