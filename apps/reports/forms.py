import re
from typing import Any

from django import forms

from apps.reports import missed


class Count(forms.IntegerField):
    """As people write it: 50000 or 50,000."""

    widget = forms.TextInput(attrs={"inputmode": "numeric"})

    def to_python(self, value: Any) -> int | None:
        return super().to_python(re.sub(r"[,\s](?=\d{3}\b)", "", value or "").strip())


class Percentage(forms.FloatField):
    """Typed as 80, 80% or 82,5, and cleaned to a share."""

    widget = forms.TextInput(attrs={"inputmode": "decimal"})

    def to_python(self, value: Any) -> Any:
        return super().to_python((value or "").replace(",", ".").strip().removesuffix("%"))

    def clean(self, value: Any) -> float | None:
        typed = super().clean(value)
        return typed and round(typed / 100, 10)


class MissedForm(forms.Form):
    found = Count(label="Relevant documents found", required=False, min_value=1, max_value=missed.MOST_FOUND)
    recall = Percentage(label="Recall, %", required=False, min_value=missed.LEAST_RECALL * 100, max_value=100)
    confidence = Percentage(
        label="Confidence, %",
        required=False,
        min_value=round(missed.LEAST_CONFIDENCE * 100),
        max_value=round(missed.MOST_CONFIDENCE * 100, 2),
    )
    topics = Count(label="Topics that you suppose there are", required=False, min_value=1, max_value=missed.MOST_TOPICS)
