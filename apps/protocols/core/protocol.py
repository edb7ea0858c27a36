"""What a protocol is, and which of its stages a review has reached."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from apps.modeling.core.protocol_names import CAL, NAMES, SAL, SIMILARITY, SPL

__all__ = ["CAL", "NAMES", "SAL", "SIMILARITY", "SPL", "Mix", "Protocol", "Stage", "Standing"]

USUAL_ROUNDS = {SAL: 30, SPL: 7}
MOST_ROUNDS, MOST_SIZE = 100, 10_000


@dataclass(frozen=True)
class Mix:
    """Parts of a queue: the highest ranked, those nearest the model's boundary, and those unlike what has been read."""

    ranked: int = 1
    uncertain: int = 0
    diverse: int = 0

    def __post_init__(self) -> None:
        if not (all(0 <= part <= 100 for part in self.parts) and any(self.parts)):
            raise ValueError("Each part of a mix is from 0 to 100, and one of them is above 0.")

    @property
    def parts(self) -> tuple[int, int, int]:
        return self.ranked, self.uncertain, self.diverse

    @property
    def is_plain(self) -> bool:
        return not (self.uncertain or self.diverse)


@dataclass(frozen=True)
class Protocol:
    """What is None, `filled_in` makes the usual for the kind and the size of the collection."""

    kind: str = CAL
    mix: Mix | None = None  # Of CAL's queue, or of SAL's training rounds.
    by_hand: bool = False  # SPL trains on documents that a person picks, and not on random ones.
    control_size: int | None = None  # With 0, training runs to its limit and the cut-off is the model's boundary.
    round_size: int | None = None  # Of the seed set too.
    rounds: int | None = None  # The most rounds of training, the seed set being the first.
    tolerance: float = 0.02  # Training is stable once the control set's F1 has gained no more than this,
    patience: int = 3  # in this many rounds.
    target: float = 0.8  # The recall that the suggested cut-off reaches on the control set.
    near_relevant: float = 0.4  # The cosine to a seed at which a document is classed with it.
    near_irrelevant: float = 0.4

    def __post_init__(self) -> None:
        if self.kind not in NAMES:
            raise ValueError(f"A protocol is one of {', '.join(NAMES)}.")
        if self.by_hand and self.kind != SPL:
            raise ValueError("Only SPL trains on documents picked by hand.")
        if self.mix and self.kind not in (CAL, SAL):
            raise ValueError("Only CAL and SAL take a mix.")
        for what, value, least, most in (
            ("The size of a control set", self.control_size, 0, MOST_SIZE),
            ("The size of a round", self.round_size, 1, MOST_SIZE),
            ("The limit on rounds", self.rounds, 1, MOST_ROUNDS),
            ("The number of rounds without gain", self.patience, 1, MOST_ROUNDS),
            ("The gain that counts", self.tolerance, 0, 1),
            ("The recall to aim at", self.target, 0.01, 1),
            ("The nearness to a relevant seed", self.near_relevant, 0.01, 1),
            ("The nearness to an irrelevant seed", self.near_irrelevant, 0.01, 1),
        ):
            if value is not None and not least <= value <= most:
                raise ValueError(f"{what} is from {least:,} to {most:,}.")

    @property
    def has_control(self) -> bool:
        return self.kind in (SAL, SPL) and self.control_size != 0

    def filled_in(self, documents: int) -> "Protocol":
        usual_mix = {CAL: Mix(), SAL: Mix(0, 1, 0)}.get(self.kind)
        usual_control = min(max(documents // 10, 1), 1000)
        return replace(
            self,
            mix=self.mix or usual_mix,
            control_size=(self.control_size or usual_control) if self.has_control else 0,
            round_size=self.round_size or min(max(documents // 100, 20), 500),
            rounds=self.rounds or USUAL_ROUNDS.get(self.kind, MOST_ROUNDS),
        )


class Stage(StrEnum):
    CONTINUOUS = "continuous"
    CONTROL = "control"
    SEEDS = "seeds"
    TRAINING = "training"
    FREEZE = "freeze"
    CUT_OFF = "cut_off"
    REVIEW = "review"
    VALIDATION = "validation"
    DONE = "done"


@dataclass(frozen=True)
class Standing:
    control_read: bool = False
    measures: Sequence[float | None] = ()  # After each finished round. None where the control set cannot say.
    round_open: bool = False
    exhausted: bool = False  # Nothing is left to train on.
    frozen: bool = False
    cut: bool = False
    to_read: int = 0  # Of what the cut-off sends to reviewers.
    validated: bool = False


def stages_of(protocol: Protocol) -> list[Stage]:
    if protocol.kind == CAL:
        return [Stage.CONTINUOUS]
    training = [Stage.SEEDS] if protocol.kind == SIMILARITY else [Stage.SEEDS, Stage.TRAINING]
    rest = [Stage.FREEZE, Stage.CUT_OFF, Stage.REVIEW, Stage.VALIDATION]
    return [Stage.CONTROL] * protocol.has_control + training + rest


def stage_of(protocol: Protocol, standing: Standing) -> Stage:
    if protocol.kind == CAL:
        return Stage.CONTINUOUS
    if standing.frozen:
        if not standing.cut:
            return Stage.CUT_OFF
        if standing.to_read:
            return Stage.REVIEW
        return Stage.DONE if standing.validated else Stage.VALIDATION
    if protocol.has_control and not standing.control_read:
        return Stage.CONTROL
    if not standing.measures:
        return Stage.SEEDS
    if standing.round_open:
        return Stage.SEEDS if protocol.kind == SIMILARITY else Stage.TRAINING
    ended = standing.exhausted or at_limit(protocol, len(standing.measures)) or is_stable(protocol, standing.measures)
    return Stage.FREEZE if ended or protocol.kind == SIMILARITY else Stage.TRAINING


def at_limit(protocol: Protocol, rounds: int) -> bool:
    return rounds >= (protocol.rounds or USUAL_ROUNDS.get(protocol.kind, MOST_ROUNDS))


def is_stable(protocol: Protocol, measures: Sequence[float | None]) -> bool:
    """The latest rounds have not bettered the best before them by more than the tolerance.

    Asking instead that the measure hold still would wait for ever: one control document can move it by several points.
    """
    known = [measure for measure in measures if measure is not None]
    earlier, latest = known[: -protocol.patience], known[-protocol.patience :]
    return bool(earlier) and max(earlier) > 0 and max(latest) - max(earlier) <= protocol.tolerance + 1e-9
