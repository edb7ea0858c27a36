from typing import Any

from django import forms

from apps.ingest.core.dates import DateOrder

CUSTODIAN_HELP = "Whose files these are. Leave it empty for an archive of mailboxes, whose first folders name them."
DATES_HELP = "Whether 01/02/2024 in a CSV or JSONL table is day-first. If the table does not show it, you are asked."
KEEP_HELP = "Otherwise exact duplicates become one document, which keeps every custodian and path."
DATE_ORDERS = [
    ("", "As the table shows"),
    (DateOrder.DAY_FIRST.value, "Day first (31/01/2024)"),
    (DateOrder.MONTH_FIRST.value, "Month first (01/31/2024)"),
]


class FilesInput(forms.FileInput):
    allow_multiple_selected = True


class FilesField(forms.FileField):
    widget = FilesInput
    default_error_messages = {"required": "Choose at least one file."}

    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        clean_one = super().clean
        return [clean_one(file) for file in data or [None]]


class UploadForm(forms.Form):
    files = FilesField(allow_empty_file=True)  # type: ignore[assignment]
    custodian = forms.CharField(required=False, max_length=255, help_text=CUSTODIAN_HELP)
    dates = forms.ChoiceField(required=False, choices=DATE_ORDERS, help_text=DATES_HELP)
    keep_duplicates = forms.BooleanField(required=False, help_text=KEEP_HELP)
