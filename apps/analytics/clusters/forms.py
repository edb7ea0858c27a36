import re
from typing import Any

from django import forms

from apps.analytics.clusters.clusterings import MAX_K
from apps.analytics.clusters.seeding import MOST_REPRESENTATIVES
from apps.analytics.models import Clustering
from apps.modeling.forms import Prose
from apps.modeling.models import Review


class ClusteringForm(forms.Form):
    k = forms.IntegerField(label="Number of clusters", min_value=2, max_value=MAX_K, required=False)
    centres = Prose(
        4,
        label="Or documents to start from",
        required=False,
        help_text="Their ids, one a line. Each starts a cluster, which then settles around the documents like it.",
    )
    distance = forms.ChoiceField(
        choices=Clustering.Distance,
        help_text="Cosine suits text. Euclidean tends to gather stray documents in one cluster. Manhattan is slowest.",
    )
    name = forms.CharField(label="Name (optional)", max_length=200, required=False)

    def clean_centres(self) -> list[str]:
        return [name.strip() for name in re.split(r"[\n\t]", self.cleaned_data["centres"]) if name.strip()]


class CentresForm(forms.Form):
    """Where a cluster's central documents go. Their labels are posted beside it, as `label:ID`."""

    LABELS = {"yes": True, "no": False, "queue": None}

    to = forms.ChoiceField(label="Seed", widget=forms.RadioSelect)
    name = forms.CharField(label="Name of the new review", max_length=200, required=False)
    request = Prose(3, label="Its request for production", required=False, help_text="What is sought, in plain words.")

    def __init__(self, data: Any, review: Review | None, **options: Any) -> None:
        super().__init__(data, **options)
        choices = [*([("shown", review.name)] if review else []), ("new", "A new review")]
        self.fields["to"].choices, self.initial["to"] = choices, choices[0][0]  # type: ignore[attr-defined]

    @property
    def chosen(self) -> dict[str, str]:
        return {name.removeprefix("label:"): self.data[name] for name in self.data if name.startswith("label:")}

    @property
    def labels(self) -> dict[str, bool | None]:
        return {name: self.LABELS[value] for name, value in self.chosen.items() if value in self.LABELS}

    def clean(self) -> dict[str, Any]:
        for name in ("name", "request") if self.cleaned_data.get("to") == "new" else ():
            if self.cleaned_data.get(name) == "":
                self.add_error(name, "A new review needs this.")
        return self.cleaned_data


class RepresentativesForm(forms.Form):
    each = forms.IntegerField(min_value=1, max_value=MOST_REPRESENTATIVES)
