from typing import Any

from django import forms

from apps.matters.models import Matter
from apps.productions.guests.releasing import guests_of


class GuestsForm(forms.Form):
    guests = forms.MultipleChoiceField(widget=forms.CheckboxSelectMultiple, required=False)

    def __init__(self, matter: Matter, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        field: Any = self.fields["guests"]
        field.choices = [(user.username, str(user)) for user in guests_of(matter)]


class ReleaseForm(GuestsForm):
    field_order = ["name", "review", "training", "samples", "query", "guests"]

    name = forms.CharField(max_length=200, help_text="Guests see it.")
    review: "forms.ModelChoiceField[Any]" = forms.ModelChoiceField(None, empty_label=None)
    training = forms.BooleanField(label="The documents that train its model", required=False, initial=True)
    samples = forms.BooleanField(
        label="The documents of its samples, audits and certificates that have ended", required=False, initial=True
    )
    query = forms.CharField(label="Only those that this search finds", required=False, help_text="Guests never see it.")

    def __init__(self, matter: Matter, *args: Any, **kwargs: Any) -> None:
        super().__init__(matter, *args, **kwargs)
        field: Any = self.fields["review"]
        field.queryset = matter.reviews.all()
