"""How many privileged documents may be left in a production, from a random sample of it."""

import math
from bisect import bisect_left

from apps.matters.core.rounding import chosen, counted, precisely
from apps.validation.core.intervals import count_interval


def most_left(*, frame: int, sample: int, found: int, confidence: float) -> int:
    """An exact one-sided upper bound on the privileged documents among those that were not drawn."""
    # One tail of a two-sided interval.
    return int(count_interval(hits=found, sample=sample, frame=frame, confidence=2 * confidence - 1).high) - found


def size_needed(*, frame: int, share: float, found: int, confidence: float) -> int:
    """The smallest sample that bounds what is left at this share of the frame, if it finds no more than `found`."""
    sizes, allowed = range(min(max(found, 1), frame), frame + 1), math.floor(round(share * frame, 9))

    def is_enough(size: int) -> bool:
        return most_left(frame=frame, sample=size, found=min(found, size), confidence=confidence) <= allowed

    return sizes[bisect_left(sizes, True, key=is_enough)]


def bound_in_words(*, frame: int, sample: int, found: int, confidence: float) -> str:
    finding = f"{found:,} {'was' if found == 1 else 'were'}" if found else "none was"
    population = f"{counted(frame, 'document')} to be produced with no claim of privilege"
    if sample == frame:
        return f"Every one of the {population} was read, and {finding} found privileged."
    left = most_left(frame=frame, sample=sample, found=found, confidence=confidence)
    return (
        f"In a random sample of {sample:,} of the {population}, {finding} found privileged. With {chosen(confidence)} "
        f"confidence, at most {counted(left, 'privileged document')} ({precisely(left / frame, math.ceil)} of the "
        f"{frame:,}) {'remains' if left == 1 else 'remain'} among the rest."
    )
