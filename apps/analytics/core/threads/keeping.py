"""Which messages need not be read, because another that is read holds all their text and attachments."""

from collections.abc import Mapping

import numpy as np

from apps.analytics.core.threads.sketches import Role


def keepers_of(woven: Mapping[str, np.ndarray], present: np.ndarray) -> np.ndarray:
    """By number: the kept message that holds each suppressed one, or -1. Only those `present` keep or are suppressed.

    A message has fewer pieces than any that quotes it whole, and a copy yields only to an earlier copy,
    so there is no circle.
    """
    links, copy_of, count = woven["links"], woven["copy_of"], len(present)
    present = present & (woven["role"] != Role.NONE)
    optional = present & (woven["role"] == Role.MESSAGE)
    numbers = np.flatnonzero(present).astype(np.int32)
    first = np.full(count, count, np.int32)
    np.minimum.at(first, copy_of[numbers], numbers)
    # What holds one copy holds them all, and any copy of it will do.
    origins, holders = copy_of[links["origin"]], first[copy_of[links["number"]]]
    usable = woven["keeps"] & (holders < count)
    holder = np.full(count, -1, np.int32)
    np.maximum.at(holder, origins[usable], holders[usable])

    keeper, groups = np.arange(count, dtype=np.int32), copy_of[optional]
    keeper[optional] = np.where(holder[groups] >= 0, holder[groups], first[groups])
    for _ in range(count.bit_length()):
        if np.array_equal(further := keeper[keeper], keeper):
            break
        keeper = further
    return np.where(keeper == np.arange(count), -1, keeper)
