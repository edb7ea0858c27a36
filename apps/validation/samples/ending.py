"""How far a sample has got, and its end: finished, which freezes its answers, or abandoned."""

from collections import Counter
from dataclasses import dataclass

from django.db.models import TextChoices
from django.utils import timezone
from pyroaring import BitMap

from apps.documents.models import Document
from apps.documents.numbers import numbers_out_of_review, numbers_withdrawn
from apps.documents.sets import store_set, stored_set
from apps.matters.errors import Conflict, Refusal
from apps.matters.models import Matter, User
from apps.matters.writes import Write, writing
from apps.modeling.judgments import judgments_of
from apps.queues.side_queues import answers_in, close_side_queue
from apps.validation.core.ledger import Source
from apps.validation.models import Sample
from apps.validation.samples.readings import answers_of
from apps.validation.samples.records import end_record, meaning_changed


class Stage(TextChoices):
    UNFINISHED = "unfinished", "Unfinished"
    CODED = "coded", "Coded, result not yet read"
    FINISHED = "finished", "Finished"
    OVERTAKEN = "overtaken", "Overtaken by a changed request"
    ABANDONED = "abandoned", "Abandoned"


@dataclass(frozen=True)
class Progress:
    """It says nothing of how the documents were coded."""

    stage: Stage
    coded: int
    left: int = 0
    unopened: int = 0  # Uncoded, and unreadable when loaded or marked so since. They do not hold the result up.


@dataclass(frozen=True)
class _Drawn:
    coded: BitMap
    withdrawn: BitMap
    set_aside: BitMap
    unopened: BitMap
    left: BitMap


def progress_of(sample: Sample) -> Progress:
    if sample.ended_at:
        return Progress(Stage.ABANDONED if sample.counts is None else Stage.FINISHED, sample.coded or 0)
    return _progress(sample, _sorted_out(sample))


def finish_sample(sample: Sample, *, actor: User) -> None:
    """Nothing that is decided afterwards alters the result. Asked twice, it does nothing."""
    review = sample.review
    judgments_of(review)
    with writing(review.matter, actor) as write:
        _refresh(sample)
        if sample.counts is not None:
            return
        if sample.ended_at:
            raise Conflict(f"{sample} was abandoned, so it has no result.")
        drawn = _sorted_out(sample)
        if meaning_changed(sample):
            raise Conflict(f"The request's meaning has changed since {sample} was drawn. Abandon it, and draw again.")
        if drawn.left:
            raise Conflict(f"{sample} is unfinished: {len(drawn.left):,} of {sample.size:,} are still to be read.")
        if not drawn.coded:
            raise Conflict(f"None of the documents of {sample} has been read, so it has no result. Abandon it.")
        answers = answers_of(sample, answers_in(review, sample.queue))
        answers |= dict.fromkeys(drawn.unopened, (False, Source.UNOPENED))
        answers |= dict.fromkeys(drawn.set_aside, (False, Source.SET_ASIDE))
        answers = {number: answer for number, answer in answers.items() if number not in drawn.withdrawn}
        sample.answers = [[number, *answers[number]] for number in sample.queue.drawn if number not in drawn.withdrawn]
        # They leave the sample and the frame alike, coded or not, so it is a random sample of what is left.
        frame = stored_set(sample.frame_id) - numbers_withdrawn(review.matter)
        sample.counted_frame_id = store_set(review.matter, frame)
        sources = Counter(source for _, source in answers.values())
        sample.counts = {
            "frame": len(frame),
            "sample": len(answers),
            "relevant": sum(relevant for relevant, _ in answers.values()),
            "withdrawn": len(drawn.withdrawn),
            **{source.value: sources[source] for source in Source},
        }
        _end(write, sample, len(drawn.coded), "sample.finished")


def abandon_sample(sample: Sample, *, reason: str, actor: User) -> None:
    """Its decisions stay, and every other result of its kind will mention it."""
    if not reason.strip():
        raise Refusal("Say why the sample is abandoned.")
    judgments_of(sample.review)
    with writing(sample.review.matter, actor) as write:
        _refresh(sample)
        progress = progress_of(sample)
        if sample.ended_at:
            raise Conflict(f"{sample} is {progress.stage} already.")
        if progress.stage == Stage.CODED:
            raise Conflict(f"{sample} is fully coded, so it cannot be abandoned. Read its result.")
        sample.reason = reason.strip()
        _end(write, sample, progress.coded, "sample.abandoned")


def _refresh(sample: Sample) -> None:
    sample.refresh_from_db(fields=["ended_at", "ended_by", "reason", "coded", "answers", "counted_frame", "counts"])
    sample.review.refresh_from_db(fields=["request_version"])


def _end(write: Write, sample: Sample, coded: int, event: str) -> None:
    sample.ended_at, sample.ended_by, sample.coded = timezone.now(), write.actor, coded
    sample.save()
    close_side_queue(write, sample.queue)
    write.audit(event, **end_record(sample))


def _progress(sample: Sample, drawn: _Drawn) -> Progress:
    stage = Stage.CODED if drawn.coded and not drawn.left else Stage.UNFINISHED
    stage = Stage.OVERTAKEN if meaning_changed(sample) else stage
    return Progress(stage, len(drawn.coded), len(drawn.left), len(drawn.unopened))


def _sorted_out(sample: Sample) -> _Drawn:
    matter, coded = sample.review.matter, BitMap(answers_in(sample.review, sample.queue))
    # A coded document can be withdrawn too, by sequestration.
    withdrawn = BitMap(sample.queue.drawn) & numbers_withdrawn(matter)
    coded, uncoded = coded - withdrawn, BitMap(sample.queue.drawn) - coded - withdrawn
    if not uncoded:
        return _Drawn(coded, withdrawn, uncoded, uncoded, uncoded)
    gone = uncoded & numbers_out_of_review(matter)
    marked = BitMap(sample.review.unopenable.values_list("number", flat=True))
    unopened = (uncoded - gone) & (marked | _unreadable(matter))
    return _Drawn(coded, withdrawn, gone, unopened, uncoded - gone - unopened)


def _unreadable(matter: Matter) -> BitMap:
    unreadable = Document.objects.of(matter).filter(rankable=False).exclude(exception="")
    return BitMap(unreadable.values_list("number", flat=True))
