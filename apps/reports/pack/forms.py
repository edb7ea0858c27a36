from typing import Any

from django import forms

from apps.matters.models import Matter
from apps.reports.core.pack.material import WORK_PRODUCT
from apps.reports.pack.packs import disclosable


class PackForm(forms.Form):
    include = forms.MultipleChoiceField(
        label="Put in work product",
        choices=list(WORK_PRODUCT.items()),
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="These can quote documents or name people. Read the report before you send it.",
    )
    leave_out = forms.TypedMultipleChoiceField(
        label="Leave out reviews",
        coerce=int,
        required=False,
        widget=forms.CheckboxSelectMultiple,
        help_text="Such as one for your own issues. The report says how many were left out.",
    )

    def __init__(self, data: Any, matter: Matter) -> None:
        super().__init__(data)
        self.reviews = disclosable(matter)
        self.fields["leave_out"].choices = [(each.pk, each.name) for each in self.reviews]  # type: ignore[attr-defined]
        if len(self.reviews) < 2:
            del self.fields["leave_out"]
