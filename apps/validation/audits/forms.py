from typing import Any

from django import forms

from apps.matters.models import Matter
from apps.modeling.models import Review
from apps.validation.audits.auditing import MAX_SIZE, SIZES, frames_of, people_of
from apps.validation.models import AuditStratum


def _people(matter: Matter, **options: Any) -> forms.Field:
    return forms.ModelMultipleChoiceField(people_of(matter), widget=forms.CheckboxSelectMultiple, **options)


class AuditorsForm(forms.Form):
    def __init__(self, data: Any, matter: Matter, **options: Any) -> None:
        super().__init__(data, **options)
        self.fields["auditors"] = _people(
            matter,
            help_text="Their answers are the standard, so choose senior attorneys who took no part in the review.",
            error_messages={"required": "Name at least one auditor."},
        )


class DrawForm(AuditorsForm):
    confidence = forms.TypedChoiceField(
        choices=[(0.9, "90%"), (0.95, "95%"), (0.99, "99%")], coerce=float, initial=0.95
    )

    def __init__(self, data: Any, review: Review) -> None:
        super().__init__(data, review.matter)
        self.usual_total = 0
        for kind, frame in zip(AuditStratum.Kind, frames_of(review), strict=True):
            self.usual_total += min(SIZES[kind.value], len(frame))
            self.fields[kind.value] = forms.IntegerField(
                label=kind.label.replace("relevant", review.sought),
                min_value=1,
                max_value=MAX_SIZE,
                initial=SIZES[kind.value],
                help_text=f"How many to draw of the {len(frame):,} there are now. If there are fewer, all are taken.",
            )
        self.order_fields(["auditors", *SIZES])


class AdjudicatorsForm(forms.Form):
    def __init__(self, data: Any, matter: Matter, **options: Any) -> None:
        super().__init__(data, **options)
        self.fields["adjudicators"] = _people(
            matter, required=False, help_text="If you tick nobody, any supervisor may rule."
        )
