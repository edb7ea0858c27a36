"""Form fields for figures, which take them as people write them."""

import re
from typing import Any

from django import forms


class Count(forms.IntegerField):
    """As people write it: 50000 or 50,000."""

    widget = forms.TextInput(attrs={"inputmode": "numeric"})

    def to_python(self, value: Any) -> int | None:
        return super().to_python(re.sub(r"[,\s](?=\d{3}\b)", "", str(value or "")).strip())


class Percentage(forms.FloatField):
    """Typed as 80, 80% or 82,5, and cleaned to a share."""

    widget = forms.TextInput(attrs={"inputmode": "decimal"})

    def to_python(self, value: Any) -> Any:
        return super().to_python(str(value or "").replace(",", ".").strip().removesuffix("%"))

    def clean(self, value: Any) -> float | None:
        typed = super().clean(value)
        return typed and round(typed / 100, 10)
