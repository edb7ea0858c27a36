"""How long a study will take. It is a range, since how many rounds a topic needs is what the study finds out."""

import math

import numpy as np

from apps.modeling.core.estimates import Size, round_seconds
from apps.modeling.core.ranker import Settings
from apps.protocols.core.protocol import CAL, Protocol
from apps.reports.core.measures import EFFORTS, reading_for

HARD_SHARE = 0.5  # Of a set, what CAL reads on a hard topic before its recall is 95%.
OVERHEAD = 0.004  # Seconds a round, however small the set.


def seconds_for(protocol: Protocol, learner: str, size: Size, *, relevant: int, batch: int) -> tuple[float, float]:
    """Of one run: on an easy topic, and on a hard one."""
    protocol, documents = protocol.filled_in(size.documents), size.documents
    if protocol.kind == CAL:
        step, least = batch, reading_for(max(EFFORTS), relevant, documents)
        few, many = (math.ceil(read / step) for read in (least, min(max(2 * least, HARD_SHARE * documents), documents)))
    else:
        step = protocol.round_size or 1
        many = min(protocol.rounds or 1, math.ceil(documents / step))
        few = min(protocol.patience + 1, many) if protocol.has_control else many

    def of_rounds(rounds: int) -> float:
        along = [
            round_seconds(size, Settings(learner=learner), int(read)) for read in np.linspace(0, rounds * step, 20)
        ]
        return (rounds + 1) * (float(np.mean(along)) + OVERHEAD)

    return of_rounds(few), of_rounds(many)
