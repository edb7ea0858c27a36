from collections.abc import Iterable
from itertools import groupby
from typing import Any

from django import forms

from apps.matters.models import Matter
from apps.modeling.models import Review
from apps.queues.side_queues import MAX_SAMPLE
from apps.validation.agreement.coders import FIRST, MODEL, Coder, coders_of, full_name
from apps.validation.agreement.recipients import ANYONE, possible_recipients
from apps.validation.agreement.teams import eligible
from apps.validation.models import Team


def grouped(coders: Iterable[Coder]) -> list[tuple[str, list[tuple[str, str]]]]:
    return [(group, [(c.key, c.name) for c in same]) for group, same in groupby(coders, lambda coder: coder.group)]


class SendingForm(forms.Form):
    to = forms.ChoiceField(label="Send to")
    anyone = "Any member of the matter"

    def __init__(self, data: Any, review: Review, **options: Any) -> None:
        super().__init__(data, **options)
        recipients = [(ANYONE, self.anyone), *grouped(possible_recipients(review.matter))]
        self.fields["to"].choices = recipients  # type: ignore[attr-defined]
        if "of" in self.fields:
            self.fields["of"].choices = grouped(filter(self.offers, coders_of(review)))  # type: ignore[attr-defined]

    def offers(self, coder: Coder) -> bool:
        return coder.key != MODEL


class SampleForm(SendingForm):
    field_order = ["of", "size", "to"]
    of = forms.ChoiceField(label="Draw from what was coded by")
    size = forms.IntegerField(
        label="Documents to draw",
        min_value=1,
        max_value=MAX_SAMPLE,
        initial=400,
        help_text="400 measure agreement to within 5 points. Measures of the relevant alone need more if few are.",
    )


class ShareForm(SendingForm):
    field_order = ["of", "percent", "backlog", "to"]
    of = forms.ChoiceField(label="Follow the work of")
    percent = forms.FloatField(
        label="Share, in percent", max_value=100, initial=5, help_text="At 100, every document is read twice."
    )
    backlog = forms.BooleanField(label="Also send this share of what is coded already", initial=True, required=False)

    def offers(self, coder: Coder) -> bool:
        return coder.kind in (FIRST, "team", "reviewer")


class SecondLevelForm(SendingForm):
    fresh_eyes = forms.BooleanField(label="Give nobody a document that they have coded", initial=True, required=False)


class RequeueForm(SecondLevelForm):
    field_order = ["of", "since", "until", "relevant", "to"]
    of = forms.ChoiceField(label="Reviewer")
    since = forms.DateField(label="First day (optional)", required=False, widget=forms.DateInput({"type": "date"}))
    until = forms.DateField(label="Last day (optional)", required=False, widget=forms.DateInput({"type": "date"}))
    relevant = forms.NullBooleanField(label="Decisions", required=False)

    def __init__(self, data: Any, review: Review, **options: Any) -> None:
        super().__init__(data, review, **options)
        self.fields["until"].help_text = f"Both days are included, in {review.matter.time_zone} time."
        choices = [("", "All"), ("true", f"Coded {review.sought}"), ("false", f"Coded not {review.sought}")]
        self.fields["relevant"].widget = forms.Select(choices=choices)

    def offers(self, coder: Coder) -> bool:
        return coder.kind == "reviewer"


class DoubtsForm(SecondLevelForm):
    field_order = ["size", "to"]
    size = forms.IntegerField(label="Documents, most doubted first", min_value=1, max_value=MAX_SAMPLE, initial=100)


class AdjudicationForm(SendingForm):
    first = forms.CharField(widget=forms.HiddenInput)
    second = forms.CharField(widget=forms.HiddenInput)
    anyone = "Any supervisor"


class TeamForm(forms.Form):
    name = forms.CharField(max_length=100)
    members = forms.MultipleChoiceField(widget=forms.CheckboxSelectMultiple({"class": "team-members"}))

    def __init__(self, data: Any, matter: Matter, team: Team | None) -> None:
        initial = {"name": team.name, "members": [user.username for user in team.members.all()]} if team else {}
        super().__init__(data, initial=initial)
        people = sorted(eligible(matter, team), key=lambda user: str(user).casefold())
        self.fields["members"].choices = [(u.username, full_name(u)) for u in people]  # type: ignore[attr-defined]
