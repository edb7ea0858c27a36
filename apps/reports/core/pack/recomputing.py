"""Every figure of a pack, from its other tables alone. Making a pack and verifying one both come through here."""

import math
from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any

from apps.reports.core.pack.audits import work_audit, work_second_review
from apps.reports.core.pack.certificates import work_certificate
from apps.reports.core.pack.funnel import work_collection, work_review
from apps.reports.core.pack.production import work_privilege_sample, work_production, work_volume
from apps.reports.core.pack.samples import work_cut, work_sample
from apps.reports.core.pack.sheets import MOST_DOCUMENTS, TABLES
from apps.reports.core.pack.tables import COLLECTION, PRODUCTION, Pack
from apps.reports.core.pack.working import Working

TOLERANCE = 1e-9  # Other processors and versions of scipy differ in the last digits.


def recompute(pack: Pack) -> Working:
    working = Working(pack)
    if fault := next(_unworkable(pack), None):
        working.faults.append(fault)
        return working
    _attempt(working, COLLECTION, work_collection)
    steps: list[tuple[list[Any], Callable[[Working, Any], None]]] = [
        (pack.reviews, work_review),
        (pack.certificates, work_certificate),
        (pack.samples, work_sample),
        (pack.cuts, work_cut),
        (pack.audits, work_audit),
        (pack.second_reviews, work_second_review),
        (pack.privilege_samples, work_privilege_sample),
        (pack.volumes, work_volume),
    ]
    for rows, step in steps:
        for row in rows:
            _attempt(working, row.subject, step, row)
    _attempt(working, PRODUCTION, work_production)
    # A chain does not show that its last rows were cut off.
    working.put("rows", {table: len(getattr(pack, table)) for table in TABLES if table != "figures"})
    return working


def false_figures(working: Working) -> Iterator[str]:
    stated = {(row.subject, row.name): row.value for row in working.pack.figures}
    if len(stated) != len(working.pack.figures):
        yield "A figure is stated twice."
    worked = {subject for subject, _ in working.figures}
    for subject, name in {**working.figures, **stated}:
        said, found = stated.get((subject, name)), working.figures.get((subject, name))
        if working.faults and subject not in worked:
            continue
        if said is None or found is None or not math.isclose(said, found, rel_tol=TOLERANCE, abs_tol=TOLERANCE):
            yield f"The figure “{name}” of {subject} is stated as {_shown(said)}, but the data give {_shown(found)}."


def _unworkable(pack: Pack) -> Iterator[str]:
    if len(pack.matter) != 1:
        yield "The matter's record is missing, or there are several."
        return
    for before, after in pairwise(pack.decisions):
        if after.position <= before.position:
            yield f"Decision {after.position} is out of order, after decision {before.position}."
    matter = pack.matter[0]
    for each in pack.decisions:
        if each.document >= min(matter.documents, MOST_DOCUMENTS) or each.position > matter.ledger_position:
            yield f"Decision {each.position} lies beyond the matter's count of documents, or its ledger's position."


def _attempt(working: Working, subject: str, step: Callable[..., None], *row: Any) -> None:
    """A pack comes from the other side, and its values may be such as no matter could give."""
    try:
        step(working, *row)
    except (ValueError, LookupError, ArithmeticError) as error:
        working.faults.append(f"The figures of {subject} cannot be worked out: {str(error).rstrip('.')[:150]}.")


def _shown(value: float | None) -> str:
    return "nothing" if value is None else f"{value:,.12g}"
