"""Fixed samples, control sets and cut-offs, again from a pack."""

from collections import Counter
from itertools import groupby
from operator import attrgetter

from pyroaring import BitMap

from apps.protocols.core.validating import validate
from apps.reports.core.pack.tables import FINISHED, UNFINISHED, WITHDRAWN, Cut, Sample, about
from apps.reports.core.pack.working import Working
from apps.validation.core.control import CutOff, measure
from apps.validation.core.drawing import draw_sample
from apps.validation.core.ledger import Source, judged_by, sample_answers
from apps.validation.core.samples import estimate, recall_given

OF_THE_UNREAD = ("control", "elusion")


def work_sample(working: Working, sample: Sample) -> None:
    subject, ledger = sample.subject, working.ledger(sample.review)
    if sample.state == UNFINISHED:
        working.sealed.append(subject)
        return
    frame, before, relevant_before = sample.frame, sample.read_before, sample.relevant_before
    if frame is None or before is None or relevant_before is None or sample.end_position is None:
        raise ValueError("it has ended, but its frame or its end is missing")
    rows = working.sampled[subject]
    working.check_drawn(subject, draw_sample(working.seed(subject), min(sample.size, len(rows) + 1), frame))
    working.check_count(subject, "frame_size", sample.frame_size, len(frame))
    working.check_count(subject, "size", sample.size, len(rows))

    then, position = (
        ledger.judged(sample.ledger_position, sample.request_version, sample.vouchings),
        sample.end_position,
    )
    covered = frame | before
    working.check_set(subject, "read_before", before, then.read & covered, ledger, sample.ledger_position)
    working.check_set(subject, "relevant_before", relevant_before, then.relevant & covered, ledger, position)
    if sample.kind in OF_THE_UNREAD and frame.intersect(before):
        working.faults.append(f"The frame of {subject} has documents that had been read.")

    made = ledger.on((row.document for row in rows), position)
    end = judged_by(made, ledger.timeline(sample.request_version, 0))
    answers = sample_answers(
        made,
        {number: number in end.yes for number in end.read},
        queue=subject,
        drawn_at=sample.ledger_position,
        read_before=before,
        relevant_before=relevant_before,
    )
    working.put(subject, {"read": len(answers), "relevant read": sum(answer for answer, _ in answers.values())})
    working.done["sample"] += 1
    if sample.state != FINISHED:
        return
    if (counted := sample.counted_frame) is None or not counted <= frame:
        raise ValueError("its counted frame is not a part of its frame")
    for row in rows:
        unread = (False, Source.SET_ASIDE if row.source == Source.SET_ASIDE else Source.UNOPENED)
        expected = answers.get(row.document, unread if row.document in counted else (None, WITHDRAWN))
        if (row.answer, row.source) != expected:
            blamed = ledger.blame(row.document, position)
            working.faults.append(f"The answer to draw {row.turn} of {subject} does not follow from {blamed}.")
    _results(working, sample, len(counted), len(relevant_before))
    _looks(working, sample)


def work_cut(working: Working, cut: Cut) -> None:
    parts = {"to review": cut.to_review, "accepted": cut.accepted, "rejected": cut.rejected}
    working.put(cut.subject, {name: len(documents) for name, documents in parts.items()})
    if len(BitMap().union(*parts.values())) != sum(map(len, parts.values())):
        working.faults.append(f"The three classes of {cut.subject} overlap.")
    if not cut.validated_by:
        return
    [sample] = about(working.pack.samples, cut.validated_by)
    frame = sample.counted_frame or BitMap()
    result = validate(
        _answers(working, sample),
        cut.accepted,
        frame=len(frame),
        accepted_in_frame=len(frame & cut.accepted),
        found=len(sample.relevant_before or ()),
        confidence=sample.confidence,
    )
    working.put(cut.subject, {"recall": result.recall, "precision": result.precision, "missed": result.left.total})


def _answers(working: Working, sample: Sample) -> list[tuple[int, bool]]:
    return [(row.document, row.answer) for row in working.sampled[sample.subject] if row.answer is not None]


def _results(working: Working, sample: Sample, frame: int, found: int) -> None:
    answers, sources = _answers(working, sample), Counter(row.source for row in working.sampled[sample.subject])
    counts = {"frame": frame, "sample": len(answers), "relevant": sum(answer for _, answer in answers)}
    total, share = estimate(**counts, confidence=sample.confidence)
    working.put(sample.subject, {**counts, "total": total, "share": share})
    working.put(sample.subject, {source.value: sources[source] for source in Source})
    if sample.kind == "elusion":
        working.put(sample.subject, {"found": found, "recall": recall_given(found=found, missed=total)})


def _looks(working: Working, sample: Sample) -> None:
    """The places of the cut-offs stand in for scores, which give the same order and so the same figures."""
    answers = _answers(working, sample)
    for look, group in groupby(about(working.pack.looks, sample.subject), attrgetter("look")):
        rows = list(group)
        scores = {number: -float(place) for place, row in enumerate(rows) for number in row.entering}
        cuts = [CutOff(row.depth, -place, row.documents) for place, row in enumerate(rows)]
        own = [scores.get(number) for number, _ in answers]
        for each in measure(cuts, own, [answer for _, answer in answers], sample.confidence):
            figures = {"precision": each.precision, "recall": each.recall, "f1": each.f1}
            subject = f"{sample.subject}/look {look}/top {each.cut_off.depth:g}%"
            working.put(subject, {"sampled": each.sampled, "relevant": each.relevant, **figures})
        working.done["look"] += 1
