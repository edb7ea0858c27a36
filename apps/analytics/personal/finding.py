"""How many values of each kind every document has. Neither the values nor their places are kept."""

from collections.abc import Iterator

import numpy as np

from apps.analytics.analyses import Result, Work
from apps.analytics.core.personal import KINDS, VERSION, find_personal_data
from apps.matters.core.rounding import counted
from apps.matters.models import Matter

NAME = "personal"
ROWS = {kind: row for row, kind in enumerate(KINDS)}
MOST_COUNTED = np.iinfo(np.uint16).max


def basis(matter: Matter) -> str:
    return VERSION


def build(work: Work) -> Result:
    counts = counts_after(work)
    holders = int(counts.any(axis=0).sum())
    return Result({"counts": counts}, f"found in {counted(holders, 'document')}")


def counts_after(work: Work) -> np.ndarray:
    """A row for each kind, and a column for each document."""
    counts = np.zeros((len(KINDS), max(work.count, work.first)), np.uint16)
    if work.before:
        counts[:, : work.first] = work.before["counts"]
        counts[:, work.changed] = 0
    for number, *texts in work.rows("Finding personal data", "subject", "name", "text__content"):
        if rows := list(_rows_found(texts)):
            counts[:, number] = np.bincount(rows, minlength=len(KINDS)).clip(max=MOST_COUNTED)
    return counts


def _rows_found(texts: list[str | None]) -> Iterator[int]:
    for text in texts:
        if text and any(map(text.__contains__, "0123456789０１２３４５６７８９")):
            yield from (ROWS[span.kind] for span in find_personal_data(text))
