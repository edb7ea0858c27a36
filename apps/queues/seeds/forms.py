from typing import Any

from django import forms

from apps.matters.access import Access, matters_open_to
from apps.modeling.seeds.models import Seed
from apps.modeling.seeds.seeding import MAX_TEXT
from apps.queues.seeds.adding import NEEDS
from apps.queues.seeds.queueing import MAX_QUEUED

Kind = Seed.Kind
# The name of each way to add seeds, and what it does.
WAYS: dict[str, tuple[str, str]] = {
    Kind.SYNTHETIC: ("Write one", "Write the document that you hope to find, or one of the sort that misleads."),
    Kind.PASTED: ("Paste one", "Paste a text from outside this matter, such as a pleading or an exhibit."),
    Kind.UPLOADED: ("Upload one", "The file is read as a load would read it. Only its own text is kept."),
    Kind.MATTER: ("From another matter", "Their text is copied here, where this matter's supervisors can read it."),
    Kind.MODEL: ("A portable model", "Start from a model that was exported from another review."),
    Kind.SEARCH: ("Search hits", "They are queued to be read. The decisions on them train the model."),
    Kind.RANDOM: ("Random documents", "They are drawn from what is unread in the scope, and queued to be read."),
    Kind.CHOSEN: ("Chosen documents", "Name documents of this matter. They are queued to be read."),
}


def _yes_or_no(label: str, yes: str, no: str) -> forms.Field:
    return forms.TypedChoiceField(
        label=label, choices=[("yes", yes), ("no", no)], coerce="yes".__eq__, initial="yes", widget=forms.RadioSelect
    )


class SeedForm(forms.Form):
    """It has the fields that one kind needs."""

    title = forms.CharField(label="Title (optional)", max_length=200, required=False)
    text = forms.CharField(widget=forms.Textarea(attrs={"rows": 12}))
    file = forms.FileField()
    matter = forms.ChoiceField()
    documents = forms.CharField(label="Document ids", widget=forms.Textarea(attrs={"rows": 6}), help_text="One a line.")
    query = forms.CharField(max_length=MAX_TEXT, help_text="As on the Search page.")
    count = forms.IntegerField(label="How many", min_value=1, max_value=MAX_QUEUED, initial=50)
    best = _yes_or_no("Which hits", "The best, by BM25", "A random sample")
    relevant = _yes_or_no("The model takes it as", "Relevant", "Not relevant")

    def __init__(self, data: Any, files: Any, access: Access, kind: str) -> None:
        super().__init__(data, files)
        others = matters_open_to(access.user).exclude(pk=access.matter.pk).values_list("slug", "name")
        self.fields["matter"].choices = [("", "Choose a matter"), *others]  # type: ignore[attr-defined]
        wanted = {*NEEDS[kind], "title" * ("text" in NEEDS[kind]), "best" * (kind == Kind.SEARCH)}
        self.fields = {name: field for name, field in self.fields.items() if name in wanted}

    def clean_documents(self) -> list[str]:
        return [line.strip() for line in self.cleaned_data["documents"].splitlines() if line.strip()]
