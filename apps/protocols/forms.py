from typing import Any

from django import forms

from apps.modeling.reviews import MAX_REASON, MAX_REQUEST
from apps.protocols.choosing import OPTIONS
from apps.protocols.core.protocol import CAL, MOST_ROUNDS, MOST_SIZE, NAMES, SAL, SIMILARITY, SPL, Protocol
from apps.protocols.models import TrainingRound
from apps.queues.side_queues import MAX_SAMPLE

PURPOSES = {
    CAL: "Learns from every decision until the review stops. It needs the least reading, and can certify recall.",
    SAL: "A control set, seeds, then what the model is least sure of, until it is stable; then a cut-off.",
    SPL: "The same, but it trains on documents drawn at random or picked by hand, for a limited number of rounds.",
    SIMILARITY: "Documents near enough to a seed are classed with it, and the grey area between is reviewed.",
}
PARTS = ("ranked", "uncertain", "diverse")


def _part(label: str, help_text: str) -> forms.IntegerField:
    return forms.IntegerField(label=f"Parts {label}", min_value=0, max_value=100, help_text=help_text)


class SettingsForm(forms.Form):
    """It has only the fields of the protocol's kind. Shares are typed in per cent."""

    by_hand = forms.BooleanField(label="Pick the training documents by hand, and not at random", required=False)
    ranked = _part("ranked", "The likeliest to be relevant.")
    uncertain = _part("uncertain", "Nearest to the model's boundary.")
    diverse = _part("diverse", "Typical of documents unlike those read.")
    round_size = forms.IntegerField(label="Documents in a round", min_value=1, max_value=MOST_SIZE)
    rounds = forms.IntegerField(label="Most rounds", min_value=1, max_value=MOST_ROUNDS, help_text="With the seed set.")
    tolerance = forms.FloatField(label="Stable once F1 gains at most (points)", min_value=0, max_value=100)
    patience = forms.IntegerField(label="Over this many rounds", min_value=1, max_value=MOST_ROUNDS)
    target = forms.FloatField(label="Recall of the suggested cut-off (%)", min_value=1, max_value=100)

    def __init__(self, data: Any, protocol: Protocol) -> None:
        initial = vars(protocol) | {
            "tolerance": f"{protocol.tolerance * 100:g}",
            "target": f"{protocol.target * 100:g}",
        }
        super().__init__(data, initial=initial | (vars(protocol.mix) if protocol.mix else {}))
        wanted = {*OPTIONS[protocol.kind], *(PARTS if protocol.mix else ())}
        self.fields = {name: field for name, field in self.fields.items() if name in wanted}

    def options(self) -> dict[str, Any]:
        data = {name: value for name, value in self.cleaned_data.items() if name not in PARTS}
        data |= {name: data[name] / 100 for name in ("tolerance", "target") if name in data}
        return data | ({"mix": [self.cleaned_data[name] for name in PARTS]} if PARTS[0] in self.fields else {})


class KindForm(forms.Form):
    kind = forms.ChoiceField(choices=list(NAMES.items()))


class SampleForm(forms.Form):
    size = forms.IntegerField(label="Documents to draw", min_value=1, max_value=MAX_SAMPLE)


class RoundForm(forms.Form):
    source = forms.ChoiceField(choices=TrainingRound.Source.choices)
    query = forms.CharField(required=False, max_length=MAX_REQUEST)

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        return data if data.get("source") == TrainingRound.Source.SEARCH else data | {"query": ""}


class CutForm(forms.Form):
    depth = forms.FloatField(label="Cut-off", required=False)
    near_relevant = forms.FloatField(label="Near a relevant seed", required=False)
    near_irrelevant = forms.FloatField(label="Near an irrelevant seed", required=False)
    accept = forms.BooleanField(required=False)


class UnfreezeForm(forms.Form):
    reason = forms.CharField(max_length=MAX_REASON)
