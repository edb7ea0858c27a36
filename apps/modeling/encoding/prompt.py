"""Vectors for a simulation. Its reviewer reads in no time, so it waits for the encoder, which attorneys never do."""

import os

import numpy as np
from pyroaring import BitMap

from apps.matters.models import Matter
from apps.matters.progress import Progress
from apps.modeling.core.encoder import Encoder
from apps.modeling.encoding.making import encode
from apps.modeling.encoding.vectors import last_position, vectors_at

WORTH_TELLING = 200


class PromptVectors:
    """They are stored as the matter's own, so a second simulation finds them made."""

    def __init__(self, matter: Matter, encoder: Encoder, progress: Progress) -> None:
        self._matter, self._encoder, self._progress = matter, encoder, progress
        self._asked, self._request, self._position = BitMap(), "", 0

    def of(self, request: str, numbers: np.ndarray) -> np.ndarray | None:
        fresh, done = BitMap(numbers.tolist()) - self._asked, 0
        if fresh or request != self._request:
            for made in encode(self._matter, self._encoder, request, list(fresh), os.cpu_count() or 1):
                done += made
                if len(fresh) > WORTH_TELLING:
                    self._progress("Encoding", min(done, len(fresh)), len(fresh))
            self._asked |= fresh
            self._request, self._position = request, last_position(self._matter)
        return vectors_at(self._matter, self._position).of(request, numbers)
