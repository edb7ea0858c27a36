from datetime import date
from typing import Any

from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator

from apps.workspace.auditlog.finding import Filter
from apps.workspace.auditlog.wording import KINDS

DAYS = [MinValueValidator(date(1970, 1, 1)), MaxValueValidator(date(9000, 1, 1))]
LAST_POSITION = 2**62


class Paging(forms.Form):
    before = forms.IntegerField(required=False, min_value=0, max_value=LAST_POSITION)
    after = forms.IntegerField(required=False, min_value=0, max_value=LAST_POSITION)

    @property
    def place(self) -> dict[str, Any]:
        before, after = self.cleaned_data.get("before"), self.cleaned_data.get("after")
        return {"beyond": before} if after is None else {"beyond": after, "rising": True}


class FilterForm(Paging):
    person = forms.CharField(required=False, max_length=150)
    kind = forms.ChoiceField(required=False, choices=[("", "Everything"), *KINDS.items()])
    document = forms.CharField(required=False, max_length=255, widget=forms.TextInput({"placeholder": "Its id"}))
    since = forms.DateField(required=False, label="From", validators=DAYS, widget=forms.DateInput({"type": "date"}))
    until = forms.DateField(required=False, label="To", validators=DAYS, widget=forms.DateInput({"type": "date"}))

    @property
    def asked(self) -> Filter:
        return Filter(**{name: self.cleaned_data[name] for name in Filter.__dataclass_fields__})
