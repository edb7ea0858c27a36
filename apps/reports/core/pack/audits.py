"""Blind audits and second reviews, again from a pack."""

import numpy as np
from pyroaring import BitMap

from apps.documents.core.bitmaps import numbers_in
from apps.reports.core.pack.tables import FINISHED, UNFINISHED, Audit, SecondReview, about
from apps.reports.core.pack.working import Working
from apps.validation.core import calls
from apps.validation.core.agreement import cells_of, measures_of
from apps.validation.core.audit import STRATA, Count, draw_strata, figures_of, judgment_of
from apps.validation.core.drawing import draw_sample
from apps.validation.core.intervals import Interval
from apps.validation.core.ledger import BLIND, READ
from apps.validation.core.shares import share_of

AGREEMENT_CONFIDENCE = 0.95
MEASURES = ("agreement", "positive_agreement", "negative_agreement", "overlap", "kappa")


def work_audit(working: Working, audit: Audit) -> None:
    subject, ledger = audit.subject, working.ledger(audit.review)
    if audit.state == UNFINISHED:
        working.sealed.append(subject)
        return
    strata, rows = about(working.pack.strata, subject), working.sampled[subject]
    if tuple(each.stratum for each in strata) != STRATA or audit.end_position is None:
        raise ValueError("it has ended, but its strata or its end are missing")
    frames = [BitMap(each.frame or ()) for each in strata]
    samples = draw_strata(working.seed(subject), frames, [min(each.size, len(rows) + 1) for each in strata])
    working.check_drawn(subject, [number for sample in samples for number in sample])

    then = ledger.judged(audit.ledger_position, audit.request_version, audit.vouchings)
    scope = BitMap().union(*frames)
    expected = [scope & then.yes, (scope & then.opened) - then.yes, scope - then.opened - then.yes]
    for each, frame, found, sample in zip(strata, frames, expected, samples, strict=True):
        name = f"stratum {each.stratum} of {subject}"
        working.check_set(name, "frame", frame, found, ledger, audit.ledger_position)
        working.check_count(name, "frame_size", each.frame_size, len(frame))
        working.check_count(name, "size", each.size, len(sample))
    working.done["audit"] += 1

    stages = {"answer": None} | ({"adjudicated": audit.adjudicated_position} if audit.adjudicated_position else {})
    for column, adjudicated_at in stages.items():
        position = adjudicated_at or audit.end_position
        answers, own_work = judgment_of(
            ledger.on((row.document for row in rows), position),
            samples[0],
            queue=subject,
            drawn_at=audit.ledger_position,
            finished_at=audit.end_position,
            adjudicated_at=adjudicated_at,
        )
        for row in rows:
            if getattr(row, column) != (answers[row.document].relevant if row.document in answers else None):
                blamed = ledger.blame(row.document, position)
                working.faults.append(f"The answer to draw {row.turn} of {subject} does not follow from {blamed}.")
        stage = f"{subject}/adjudicated" if adjudicated_at else subject
        relevant = {number for number, answer in answers.items() if answer.relevant}
        counts = [Count(len(f), len(s), len(relevant.intersection(s))) for f, s in zip(frames, samples, strict=True)]
        working.put(stage, {"judged": len(answers), "own work": own_work})
        working.put(stage, {f"hits in {name}": count.hits for name, count in zip(STRATA, counts, strict=True)})
        if audit.state == FINISHED:
            figures = figures_of(counts, audit.confidence)
            working.put(stage, {"recall": figures.recall, "precision": figures.precision, "missed": figures.missed})
            working.put(stage, {f"total in {name}": n for name, n in zip(STRATA, figures.relevant, strict=True)})


def work_second_review(working: Working, second: SecondReview) -> None:
    subject = second.subject
    if second.state == UNFINISHED:
        working.sealed.append(subject)
        return
    numbers, seed = [row.document for row in working.sampled[subject]], working.seed(subject)
    working.check_count(subject, "size", second.size, len(numbers))
    if second.frame is not None:
        working.check_drawn(subject, draw_sample(seed, len(numbers), second.frame))
    else:
        picked = set(share_of(seed, second.percent or 0, numbers))
        working.check_drawn(subject, [number for number in numbers if number in picked])

    made = working.ledger(second.review).on(numbers, working.pack.matter[0].ledger_position)
    values = {True: 1, False: 0, None: calls.CLEARED}
    table = [
        (m.position, m.undoes or 0, m.document, m.author or 0, m.queue == subject, values[m.value], m.level, blind)
        for m, blind in ((m, m.purpose == BLIND) for m in made if m.how == READ)
    ]
    rows = calls.standing(np.array(table, calls.ROW))
    rows = rows.compress(np.isin(rows["number"], numbers_in(working.review(second.review).scope)))
    first = calls.earliest(rows.compress(~rows["blind"] & (rows["level"] == 1)))
    paired = calls.pair_up(first, calls.earliest(rows.compress(rows["side_queue"] == 1)))
    cells = cells_of(paired.first, paired.second)
    working.put(subject, {name.replace("_", " "): count for name, count in cells._asdict().items()})
    measures = measures_of(cells, AGREEMENT_CONFIDENCE)
    for name in MEASURES:
        if each := getattr(measures, name):
            working.put(subject, {name.replace("_", " "): Interval(each.low, each.value, each.high)})
    working.done["second review"] += 1
