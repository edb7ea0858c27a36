from typing import Any

from django import forms

from apps.coding.models import Field
from apps.matters.models import Matter
from apps.productions.core.bates import MOST_PADDING, PADDING
from apps.productions.core.specification import DATE_FORMATS, IMAGE_FORMATS, MOST_WORDING, Specification
from apps.productions.models import SavedSpecification
from apps.productions.volumes.specifications import specification_from

MOST_START = 10**MOST_PADDING - 1


class ProductionForm(forms.Form):
    query = forms.CharField(
        label="Documents",
        widget=forms.Textarea({"rows": 2, "spellcheck": "false"}),
        help_text="A search. Families are completed, and what another volume has is left out.",
    )
    specification = forms.ModelChoiceField(
        SavedSpecification.objects.none(),
        required=False,
        empty_label="Standard: searchable PDF, text, spreadsheets as natives",
    )
    prefix = forms.CharField(label="Bates prefix", max_length=40, help_text="Such as ACME or ACME-.")  # type: ignore[assignment]
    start = forms.IntegerField(
        label="First number",
        required=False,
        min_value=1,
        max_value=MOST_START,
        help_text="Leave it empty to go on from the last volume with this prefix.",
    )
    padding = forms.IntegerField(
        label="Digits",
        required=False,
        min_value=1,
        max_value=MOST_PADDING,
        help_text=f"Leave it empty for as many as before, or {PADDING}.",
    )

    def __init__(self, data: Any, matter: Matter, query: str) -> None:
        saved, last = list(matter.specifications.all()), matter.volumes.last()
        # The one that the last volume followed or, for the first, the latest that was agreed.
        alike = [each for each in saved if last and each.choices | {"time_zone": ""} == _zoneless(last.specification)]
        usual = max(alike or saved, key=lambda each: each.pk, default=None)
        super().__init__(data, initial={"query": query, "prefix": last and last.prefix, "specification": usual})
        self.fields["specification"].queryset = matter.specifications.all()  # type: ignore[attr-defined]

    @property
    def choices(self) -> dict[str, Any]:
        saved = self.cleaned_data["specification"]
        return self.cleaned_data | {"specification": saved.agreed if saved else Specification()}


class FinalisingForm(forms.Form):
    recipient = forms.CharField(max_length=200, help_text="The party or firm that gets it.")
    produced_on = forms.DateField(label="Date of production", widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"))
    confirmed = forms.BooleanField(
        label="I have checked this volume. Once final, it cannot be changed or discarded.",
        error_messages={"required": "Tick this to finalise the volume."},
    )


class SpecificationForm(forms.Form):
    name = forms.CharField(max_length=100, help_text="Such as the order or letter that sets it.")
    image_format = forms.ChoiceField(label="Images", choices=IMAGE_FORMATS)
    colour = forms.BooleanField(label="Among TIFFs, give pages with colour as JPEG", required=False)
    hidden_content = forms.BooleanField(label="Image comments, tracked changes and speaker's notes", required=False)
    text = forms.BooleanField(label="Give a text file for each document", required=False)
    natives = forms.CharField(
        required=False,
        help_text="Types or extensions that go out as files, such as spreadsheet, presentation, mp3. "
        "A redacted document, or the parent of a withheld or redacted one, never does.",
    )
    columns = forms.CharField(
        label="Columns of the DAT",
        widget=forms.Textarea({"rows": 8, "spellcheck": "false"}),
        help_text="One a line, from the list below. BEGBATES=ProdBeg gives one another heading. "
        "A coding field goes out only if it is named here, as field:Issues.",
    )
    date_format = forms.ChoiceField(label="Dates", choices={name: name for name in DATE_FORMATS})
    time_zone = forms.CharField(required=False, help_text="Such as America/Chicago. Empty for the matter's.")
    legend_field = forms.ChoiceField(label="Stamp a legend from", required=False)
    legends = forms.CharField(
        label="Wording of legends",
        required=False,
        widget=forms.Textarea({"rows": 2}),
        help_text="A line a choice, as Confidential = CONFIDENTIAL UNDER PROTECTIVE ORDER. "
        "Any other choice is stamped in capitals.",
    )
    withheld_wording = forms.CharField(label="Slip sheet of a withheld document", max_length=MOST_WORDING)
    native_wording = forms.CharField(label="Slip sheet of a native", max_length=MOST_WORDING)

    def __init__(self, data: Any, matter: Matter, saved: SavedSpecification | None) -> None:
        agreed = saved.agreed if saved else Specification()
        initial = agreed.to_json() | {
            "name": saved.name if saved else "",
            "natives": ", ".join(agreed.natives),
            "columns": "\n".join(agreed.columns),
            "legends": "\n".join(f"{choice} = {legend}" for choice, legend in agreed.legends.items()),
        }
        super().__init__(data, initial=initial)
        # One that has been renamed stays on offer, to be refused: the form must not quietly choose another.
        names = [*matter.fields.exclude(kind=Field.Kind.TEXT).values_list("name", flat=True), agreed.legend_field]
        offered = {name: name for name in names} | {"": "No legends"}
        self.fields["legend_field"].choices = offered  # type: ignore[attr-defined]

    def clean_natives(self) -> list[str]:
        return self.cleaned_data["natives"].replace(",", " ").replace(";", " ").split()

    def clean_columns(self) -> list[str]:
        return _lines(self.cleaned_data["columns"])

    def clean_legends(self) -> dict[str, str]:
        pairs = [line.partition("=") for line in _lines(self.cleaned_data["legends"])]
        if wrong := [choice for choice, sign, _ in pairs if not sign]:
            raise forms.ValidationError(f"Write = between the choice and its legend, in {wrong[0]!r}.")
        return {choice.strip(): legend.strip() for choice, _, legend in pairs}

    @property
    def agreed(self) -> Specification:
        return specification_from({name: value for name, value in self.cleaned_data.items() if name != "name"})


def _lines(text: str) -> list[str]:
    return [line.strip() for line in text.splitlines() if line.strip()]


def _zoneless(choices: dict[str, Any]) -> dict[str, Any]:
    return choices | {"time_zone": ""}
