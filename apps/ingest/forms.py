from typing import Any

from django import forms

from apps.ingest.core.dates import DateOrder
from apps.ingest.core.limits import Reason
from apps.ingest.passwords import password_lines
from apps.matters.errors import Refusal

CUSTODIAN_HELP = "Whose files these are. Leave it empty for an archive of mailboxes, whose first folders name them."
DATES_HELP = "Whether 01/02/2024 in a CSV or JSONL table is day-first. If the table does not show it, you are asked."
KEEP_HELP = "Otherwise exact duplicates become one document, which keeps every custodian and path."
WITHIN_HELP = "Two custodians' copies of a message then stay two documents."
PASSWORDS_HELP = "One a line. Each is tried on each file. They are never logged, and are wiped when the job ends."
DATE_ORDERS = [
    ("", "As the table shows"),
    (DateOrder.DAY_FIRST.value, "Day first (31/01/2024)"),
    (DateOrder.MONTH_FIRST.value, "Month first (01/31/2024)"),
]


class FilesInput(forms.FileInput):
    allow_multiple_selected = True


class FilesField(forms.FileField):
    widget = FilesInput

    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        clean_one = super().clean
        return [clean_one(file) for file in data or []]


class OptionsForm(forms.Form):
    """Its fields are those of `Order`."""

    custodian = forms.CharField(required=False, max_length=255, help_text=CUSTODIAN_HELP)
    dates = forms.ChoiceField(required=False, choices=DATE_ORDERS, help_text=DATES_HELP)
    keep_duplicates = forms.BooleanField(required=False, help_text=KEEP_HELP)
    within_custodian = forms.BooleanField(
        label="Merge duplicates only within each custodian", required=False, help_text=WITHIN_HELP
    )


class UploadForm(OptionsForm):
    files = FilesField(required=False, allow_empty_file=True)  # type: ignore[assignment]
    upload = forms.CharField(required=False, widget=forms.HiddenInput)

    def clean(self) -> None:
        if not self.errors and not (self.cleaned_data["files"] or self.cleaned_data["upload"]):
            raise forms.ValidationError("Choose at least one file.")


class SelectionForm(forms.Form):
    """Its fields are those of `Selection`."""

    reason = forms.ChoiceField(required=False, choices=[(reason.value, reason.value) for reason in Reason])
    kind = forms.CharField(required=False, max_length=32)
    load = forms.IntegerField(required=False, min_value=1, max_value=1 << 62)
    custodian = forms.CharField(required=False, max_length=255, strip=False)


class SecretsInput(forms.Textarea):
    def format_value(self, value: Any) -> None:
        """A form that is shown again never carries them back."""


class PasswordsForm(forms.Form):
    passwords = forms.CharField(
        label="Passwords, if any",
        required=False,
        strip=False,
        help_text=PASSWORDS_HELP,
        # Some browsers send what they spell-check to their makers.
        widget=SecretsInput({"rows": 3, "autocomplete": "off", "spellcheck": "false", "autocapitalize": "off"}),
    )

    def clean_passwords(self) -> list[str]:
        try:
            return password_lines(self.cleaned_data["passwords"])
        except Refusal as refusal:
            raise forms.ValidationError(str(refusal)) from None


class ReplacementForm(PasswordsForm):
    file = forms.FileField(label="The file to read instead")
    field_order = ["file", "passwords"]
