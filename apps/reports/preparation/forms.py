from typing import Any

from django import forms

from apps.modeling.core.preparation import CHOICES, LONGEST_LISTED, MOST_LISTED, RANGES, BadPreparation, Preparation
from apps.modeling.preparation.changes import MAX_REASON

NAMES: dict[str, dict[Any, str]] = {
    "stemming": {"porter": "English (Porter, 1980)", "dutch_porter": "Dutch (Porter)"},
    "word_ngrams": {1: "Single words", 2: "And pairs", 3: "And pairs and triples"},
    "character_ngrams": {0: "None", 3: "3 characters", 4: "4 characters", 5: "5 characters"},
    "weighting": {"tf-idf": "Tf-idf", "binary": "Binary: present or not", "tf": "Tf: the count", "bm25": "BM25"},
    "latent": {"lsa": "LSA", "plsa": "PLSA"},
}
GROUPS = {
    "Words": ("stemming", "keep_case", "stop_words", "own_stop_words", "word_ngrams", "character_ngrams"),
    "Replace and remove": ("money", "dates", "numbers", "boilerplate"),
    "Metadata": ("subject", "people", "domains", "file_type", "month"),
    "Weights and further features": ("weighting", "selection", "latent", "latent_dimensions", "predictions"),
}


def value_name(option: str, value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        return str(len(value)) if option == "spared" else ", ".join(value) or "none"
    return NAMES.get(option, {}).get(value, str(value).capitalize())


def _choice(option: str, label: str, help_text: str = "") -> forms.Field:
    choices = [(value, value_name(option, value)) for value in CHOICES[option]]
    kind: Any = type(CHOICES[option][0])
    return forms.TypedChoiceField(label=label, help_text=help_text, choices=choices, coerce=kind)


def _switch(label: str, help_text: str = "") -> forms.Field:
    return forms.BooleanField(label=label, help_text=help_text, required=False)


class PreparationForm(forms.Form):
    stemming = _choice("stemming", "Stemming", "Counts “leaks” and “leaking” as one term.")
    keep_case = _switch("Keep letter case")
    stop_words = _choice("stop_words", "Stop words", "Common words to leave out.")
    own_stop_words = forms.CharField(
        label="Your own stop words",
        required=False,
        max_length=MOST_LISTED * LONGEST_LISTED,
        widget=forms.Textarea({"rows": 2}),
    )
    word_ngrams = _choice("word_ngrams", "Word n-grams", "They never cross the end of a sentence.")
    character_ngrams = _choice("character_ngrams", "Character n-grams", "For poor OCR, and scripts without spaces.")
    money = _switch("One token for all amounts of money")
    dates = _switch("One token for all dates")
    numbers = _switch("One token for all other numbers")
    boilerplate = _switch("Remove repeated disclaimers and signatures")
    subject = _switch("Subject words")
    people = _switch("People")
    domains = _switch("Mail domains")
    file_type = _switch("Type of document")
    month = _switch("Month of the date")
    weighting = _choice("weighting", "Weighting")
    selection = forms.IntegerField(
        label="Feature selection",
        help_text="How many terms a model may use; 0 for all.",
        min_value=0,
        max_value=RANGES["selection"][1],
    )
    latent = _choice("latent", "Latent features", "Themes learnt from the collection, beside the terms.")
    latent_dimensions = forms.IntegerField(
        label="Number of themes", min_value=RANGES["latent_dimensions"][0], max_value=RANGES["latent_dimensions"][1]
    )
    predictions = _switch("Other fields’ predictions as features")
    reason = forms.CharField(label="Reason for the change", required=False, max_length=MAX_REASON)

    def __init__(self, data: Any, preparation: Preparation) -> None:
        initial = preparation.options() | {"own_stop_words": " ".join(preparation.own_stop_words)}
        super().__init__(data, initial=initial)
        self.preparation = preparation

    def clean(self) -> None:
        if self.errors:
            return
        options = {name: value for name, value in self.cleaned_data.items() if name != "reason"}
        options["own_stop_words"] = options["own_stop_words"].replace(",", " ").replace(";", " ").split()
        if not options["boilerplate"]:
            options["spared"] = []
        elif "passages_shown" in self.data:
            options["spared"] = self.data.getlist("spared")  # type: ignore[attr-defined]
        try:
            self.preparation = self.preparation.changed(options)
        except BadPreparation as error:
            raise forms.ValidationError(str(error).replace("own_stop_words", "Your own list of stop words")) from error

    def groups(self) -> list[tuple[str, list[forms.BoundField]]]:
        return [(heading, [self[name] for name in names]) for heading, names in GROUPS.items()]


def described(changes: dict[str, Any]) -> list[str]:
    labels = {name: field.label for name, field in PreparationForm.base_fields.items()} | {"spared": "Passages kept"}
    return [f"{labels[name]}: {value_name(name, value)}" for name, value in changes.items()]
