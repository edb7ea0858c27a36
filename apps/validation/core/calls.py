"""Who called what: the ledger's rows for one yes/no field, reduced to one call a document."""

from typing import NamedTuple

import numpy as np

# `value` is 1, 0, or CLEARED. `undoes`, `author` and `side_queue` are 0 for none.
ROW = np.dtype(
    [(name, "i8") for name in ("position", "undoes", "number", "author", "side_queue")]
    + [("value", "i1"), ("level", "i1"), ("blind", "?")]
)
CLEARED = -1


class Calls(NamedTuple):
    """One call for each of some documents, by ascending number."""

    numbers: np.ndarray
    relevant: np.ndarray
    positions: np.ndarray  # In the ledger; 0 where the call is not one person's reading.

    def only(self, kept: np.ndarray) -> "Calls":
        return Calls(self.numbers[kept], self.relevant[kept], self.positions[kept])


class Paired(NamedTuple):
    numbers: np.ndarray
    first: np.ndarray
    second: np.ndarray
    same_decision: int  # Documents left out because one decision stood on both sides.


class Checked(NamedTuple):
    """For each first-level call, what became of it."""

    authors: np.ndarray
    relevant: np.ndarray
    checked: np.ndarray
    overturned: np.ndarray
    disputed: np.ndarray  # A blind reader disagrees, and nobody has ruled.
    sampled: np.ndarray  # A second review drew it at random, and has read it.


def standing(rows: np.ndarray) -> np.ndarray:
    """Without undos and what they took back."""
    return rows.compress((rows["undoes"] == 0) & ~np.isin(rows["position"], rows["undoes"]))


def personal(rows: np.ndarray) -> np.ndarray:
    """Each person's call on each document: their latest at their lowest level, where they knew least of others'."""
    rows = rows.take(np.lexsort((-rows["position"], rows["level"], rows["author"], rows["number"])))
    rows = rows.compress(_starts(rows["number"]) | _starts(rows["author"]))
    return rows.compress(rows["value"] != CLEARED)


def earliest(rows: np.ndarray) -> Calls:
    """Where several people called a document, the one who did so first speaks for them."""
    rows = personal(rows)
    rows = rows.take(np.lexsort((rows["position"], rows["level"], rows["number"])))
    rows = rows.compress(_starts(rows["number"]))
    return Calls(rows["number"], rows["value"] == 1, rows["position"])


def rulings(rows: np.ndarray) -> np.ndarray:
    """For each document, by number, the latest reading at the highest level."""
    rows = rows.compress(~rows["blind"])
    rows = rows.take(np.lexsort((-rows["position"], -rows["level"], rows["number"])))
    return rows.compress(_starts(rows["number"]))


def pair_up(first: Calls, second: Calls) -> Paired:
    numbers, here, there = np.intersect1d(first.numbers, second.numbers, assume_unique=True, return_indices=True)
    two = (first.positions[here] != second.positions[there]) | (first.positions[here] == 0)
    return Paired(numbers[two], first.relevant[here[two]], second.relevant[there[two]], int((~two).sum()))


def check_calls(rows: np.ndarray, random_queues: list[int]) -> Checked:
    """A blind reading that agrees is a check too. Otherwise only disagreements, being adjudicated, would count."""
    calls, final = personal(rows.compress(~rows["blind"] & (rows["level"] == 1))), rulings(rows)
    final = final.take(final["number"].searchsorted(calls["number"]))
    ruled = (final["position"] != calls["position"]) & (final["value"] != CLEARED)

    blind = rows.compress(rows["blind"] & (rows["value"] != CLEARED))
    drawn = blind.compress(np.isin(blind["side_queue"], random_queues))
    blind = personal(blind)
    yes, no = (_by_others(calls, blind.compress(blind["value"] == value)) for value in (1, 0))
    relevant = calls["value"] == 1
    return Checked(
        authors=calls["author"],
        relevant=relevant,
        checked=ruled | yes | no,
        overturned=ruled & (final["value"] != calls["value"]),
        disputed=~ruled & np.where(relevant, no, yes),
        sampled=_by_others(calls, personal(drawn)),
    )


def _by_others(calls: np.ndarray, readings: np.ndarray) -> np.ndarray:
    """Whether someone other than each call's author is among its document's readers. `readings` are by number."""
    start, stop = (readings["number"].searchsorted(calls["number"], side) for side in ("left", "right"))
    first_reader = np.r_[readings["author"], 0][start]
    return (stop - start > 1) | ((stop > start) & (first_reader != calls["author"]))


def _starts(values: np.ndarray) -> np.ndarray:
    return np.diff(values, prepend=-1) != 0
