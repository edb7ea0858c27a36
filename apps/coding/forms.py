import json
from typing import Any

from django import forms

from apps.coding.fields import value_in_words
from apps.coding.models import Field
from apps.matters.models import Matter


class FieldForm(forms.Form):
    name = forms.CharField(max_length=100)
    kind = forms.ChoiceField(choices=Field.Kind.choices)
    choices = forms.CharField(
        required=False, widget=forms.Textarea(attrs={"rows": 4}), help_text="One a line. Only for fields with choices."
    )
    required = forms.ChoiceField(
        choices=[("never", "Never"), ("always", "Always"), ("condition", "When another field has one of these values")],
        widget=forms.RadioSelect,
        initial="never",
    )
    condition = forms.MultipleChoiceField(label="Values", required=False, widget=forms.CheckboxSelectMultiple)
    retired = forms.BooleanField(label="Retired: no longer offered, though its decisions are kept", required=False)

    def __init__(self, data: Any, matter: Matter, field: Field | None) -> None:
        super().__init__(data, initial=_initial(field) if field else None)
        self.others = {other.pk: other for other in matter.fields.all() if other != field}
        self.fields["condition"].choices = [  # type: ignore[attr-defined]
            (json.dumps([other.pk, value]), f"{other}: {value_in_words(value)}")
            for other in self.others.values()
            for value in other.options
        ]
        if field:
            self.fields["kind"].disabled = True
        else:
            del self.fields["retired"]

    def clean(self) -> dict[str, Any]:
        """Returns the field's definition."""
        typed = self.cleaned_data
        ticked = [json.loads(pair) for pair in typed.pop("condition", [])]
        if typed.get("required") != "condition":
            ticked = []
        elif len({pk for pk, _ in ticked}) != 1:
            raise forms.ValidationError("For a condition, tick one or more values, all of the same field.")
        return typed | {
            "choices": [line.strip() for line in typed.get("choices", "").splitlines() if line.strip()],
            "required": typed.get("required") != "never",
            "condition_field": self.others[ticked[0][0]] if ticked else None,
            "condition_values": [value for _, value in ticked],
        }


class ImportForm(forms.Form):
    file = forms.FileField(label="CSV file")
    replace = forms.BooleanField(label="Also replace decisions that people made here", required=False)


def _initial(field: Field) -> dict[str, Any]:
    return {
        "name": field.name,
        "kind": field.kind,
        "choices": "\n".join(field.choices),
        "required": "condition" if field.condition_field_id else "always" if field.required else "never",
        "condition": [json.dumps([field.condition_field_id, value]) for value in field.condition_values],
        "retired": field.retired,
    }
