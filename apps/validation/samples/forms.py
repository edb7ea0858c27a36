from typing import Any

from django import forms

from apps.modeling.reviews import MAX_REASON
from apps.queues.side_queues import MAX_SAMPLE
from apps.validation.core.control import DEPTHS
from apps.validation.fields import Count, Percentage
from apps.validation.models import Sample
from apps.validation.samples import planning
from apps.validation.samples.drawing import MAX_SEED, USUAL_DEPTH


def _confidence() -> forms.TypedChoiceField:
    choices = [(level, f"{level:.0%}") for level in planning.CONFIDENCES]
    return forms.TypedChoiceField(choices=choices, coerce=float, initial=0.95)


class DrawForm(forms.Form):
    query = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 3, "spellcheck": "false"}),
        help_text="What it finds now, in or out of the review's scope. Empty for every document.",
    )
    families = forms.BooleanField(label="With their families", required=False)
    size = Count(
        label="Documents to draw",
        min_value=1,
        max_value=MAX_SAMPLE,
        help_text="At 95% confidence, 385 give a margin of ±5 points at worst, and 2,401 give ±2.",
    )
    confidence = _confidence()
    depth = forms.TypedChoiceField(
        label="Cut-off to report",
        choices=[(depth, f"The top {depth:g}% of the ranking") for depth in DEPTHS],
        coerce=float,
        initial=USUAL_DEPTH,
        help_text="It is chosen now, so that the sentence cannot pick the best one afterwards. The table has them all.",
    )
    seed = forms.CharField(
        label="Seed that the parties agreed (optional)",
        max_length=MAX_SEED,
        required=False,
        help_text="Any text. The result says that it was agreed. Left empty, it is chosen at random.",
    )

    def __init__(self, data: Any, kind: str, **options: Any) -> None:
        super().__init__(data, **options)
        if kind != Sample.Kind.SEARCH:
            del self.fields["query"], self.fields["families"]
        if kind != Sample.Kind.CONTROL:
            del self.fields["depth"]


class AbandonForm(forms.Form):
    reason = forms.CharField(
        max_length=MAX_REASON,
        widget=forms.Textarea({"rows": 3}),
        help_text="The sample stays on record with this reason, and every result of its kind will mention it.",
    )


class SizeForm(forms.Form):
    margin = Percentage(
        label="Margin of error (± percentage points)",
        min_value=planning.LEAST_MARGIN * 100,
        max_value=planning.MOST_MARGIN * 100,
    )
    confidence = _confidence()
    population = Count(
        label="Documents to draw from",
        min_value=1,
        max_value=planning.MAX_POPULATION,
        required=False,
        help_text="Empty for an infinite population, as most protocols assume.",
    )
    expected = Percentage(
        label="Expected richness (%)",
        min_value=planning.LEAST_EXPECTED * 100,
        max_value=100 - planning.LEAST_EXPECTED * 100,
        help_text="50 is the worst case, and the convention.",
    )

    def plan(self) -> planning.Plan:
        return planning.plan_sample(**self.cleaned_data)
