"""Samples in plain sentences, fit for a letter. An interval is always rounded outwards."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from apps.matters.core.rounding import between, chosen, counted, precisely
from apps.modeling.models import Review
from apps.validation.models import Look, Sample
from apps.validation.samples.ending import Progress, Stage, progress_of
from apps.validation.samples.looks import measured
from apps.validation.samples.records import meaning_changed, samples_on
from apps.validation.samples.results import Result, changed_since, result_of

Kind = Sample.Kind

LONGEST_QUERY = 200
REPEATED_LOOKS = (
    "An interval holds for one look, at a time and a cut-off chosen beforehand. To look again and again, and stop "
    "when the figures are good, overstates them. The recall certificate is made for that."
)


@dataclass(frozen=True)
class Latest:
    sample: Sample
    stage: Stage
    sentence: str


def latest_samples(review: Review) -> list[Latest]:
    """Of each kind, the latest result and any later sample that has none."""
    samples = list(review.samples.defer("answers"))
    shown = [
        *{sample.kind: sample for sample in samples if sample.counts}.values(),
        *(sample for sample in {sample.kind: sample for sample in samples}.values() if not sample.counts),
    ]
    stages = [(sample, progress_of(sample)) for sample in sorted(shown, key=lambda sample: sample.pk)]
    return [Latest(sample, progress.stage, sentence_of(sample, progress)) for sample, progress in stages]


def sentence_of(sample: Sample, progress: Progress) -> str:
    """With all that a reader of the figures must be told beside them."""
    if result := result_of(sample):
        return " ".join([*_finding(sample, result), *_provisos(sample), *_others(sample)])
    read = f"{progress.coded:,} of its {_documents(sample.size)} read"
    if sample.ended_at:
        return f"{sample} was abandoned on {_day(sample, sample.ended_at)}, with {read}. The reason: {sample.reason}"
    return {
        Stage.UNFINISHED: f"{sample} is unfinished, with {read}. It has no result yet.",
        Stage.CODED: f"{sample} is coded, and its result has not been read yet.",
        Stage.OVERTAKEN: f"{sample} can have no result: the request's meaning changed after it was drawn.",
    }[progress.stage]


def look_sentence(look: Look) -> str:
    sample, looks = look.sample, look.sample.looks.count()
    at = next(row for row in measured(look) if row.cut_off.depth == sample.depth)
    figures = [(name, value) for name, value in (("recall", at.recall), ("precision", at.precision)) if value]
    told = " and ".join(f"{name} is {precisely(value.estimate)} ({between(value)})" for name, value in figures)
    return (
        f"On {_day(sample, look.created_at)} the ranking of round {look.round:,}, trained on "
        f"{counted(look.trained_on, 'decision')}, was measured against {str(sample).lower()}. At the cut-off chosen "
        f"beforehand, the top {sample.depth:g}% of the ranking, "
        + (
            f"{told}, with {chosen(sample.confidence)} confidence. "
            if told
            else "the control set has nothing to measure. "
        )
        + f"A ranking has been measured against this control set {'once' if looks == 1 else f'{looks:,} times'}."
    )


def notes_of(sample: Sample) -> Iterator[str]:
    """For the sample's own page: what has happened since, and what its frame holds."""
    if sample.unread_coded:
        yield (
            f"Of the documents that it was drawn from, {sample.unread_coded:,} had only a bulk or imported value. "
            "They count as unread, and any that were drawn are served to be read."
        )
    if sample.kind != Kind.SEARCH and sample.review.scope_version != sample.scope_version:
        yield "The review's scope has changed since the draw. The sample speaks of the documents as they were then."
    if sample.counts and (changed := changed_since(sample)):
        now = sample.counts["relevant"] + sum(1 if relevant else -1 for relevant in changed.values())
        yield (
            f"The coding of {counted(len(changed), 'sampled document')} has been changed since: {now:,} would now "
            f"be {sample.review.sought}, not {sample.counts['relevant']:,}. The result keeps the first reading, "
            "because a second look at chosen documents is not random."
        )


def _finding(sample: Sample, result: Result) -> Iterator[str]:
    sought, (low, likely, high), recall = sample.review.sought, result.count, result.recall
    frame = f"{_documents(result.frame)} {_described(sample)} on {_day(sample, sample.created_at)}"
    had = f"{result.relevant:,} {'was' if result.relevant == 1 else 'were'} {sought}" if result.relevant else ""
    if whole := result.sample == result.frame:
        yield f"The sample took in the whole of the {frame}, and {had or f'none was {sought}'}"
        yield f"({precisely(result.share.estimate)})."
    else:
        yield f"In a random sample of {result.sample:,} of the {frame}, {had or f'none was {sought}'}."
        yield f"With {chosen(sample.confidence)} confidence, {low:,} to {high:,} of the {result.frame:,} are {sought}"
        yield f"({between(result.share)}); the best estimate is {round(likely):,} ({precisely(result.share.estimate)})."
    if recall:
        told = precisely(recall.estimate)
        told = told if whole else f"{between(recall)}, with the same confidence; the best estimate is {told}"
        yield f"The review had found {sample.found:,} by then, so its recall was {told}."
    elif sample.kind == Kind.ELUSION:
        yield "The review had found none by then, so there is no recall to estimate."


def _described(sample: Sample) -> str:
    if sample.kind == Kind.SEARCH:
        query = sample.reading if len(sample.reading) <= LONGEST_QUERY else f"{sample.reading[:LONGEST_QUERY]}…"
        families = ", with their families," * sample.families
        return f"found by the search [{query}]{families}" if query else "in the matter"
    if sample.kind == Kind.CULLED:
        return "culled"
    return "in scope and unread" if sample.is_of_unread else "in scope"


def _provisos(sample: Sample) -> Iterator[str]:
    counts, sought = sample.counts or {}, sample.review.sought
    if seen := counts["earlier"] + counts["elsewhere"]:
        yield f"Of the sample, {seen:,} {_was(seen)} read outside its blind queue."
    if unopened := counts["unopened"]:
        yield f"{_documents(unopened)} could not be opened and {_was(unopened)} counted as not {sought},"
        yield "so the figures cover readable documents."
    if aside := counts["set_aside"]:
        yield f"{_documents(aside)} {_was(aside)} set aside unread, and counted as not {sought}."
    if withdrawn := sample.frame_size - counts["frame"]:
        yield f"{_documents(withdrawn)}, {counts['withdrawn']:,} of them drawn, {_was(withdrawn)} withdrawn from the"
        yield "matter meanwhile and left out."
    if sample.seed_agreed:
        yield "The seed was entered as one that the parties had agreed."
    if meaning_changed(sample):
        yield f"This was under version {sample.request_version} of the request, whose meaning has changed since."


def _others(sample: Sample) -> Iterator[str]:
    others = list(samples_on(sample.review.field_id).filter(kind=sample.kind).exclude(pk=sample.pk))
    for when, some in (
        ("earlier", [other for other in others if other.pk < sample.pk]),
        ("later", [other for other in others if other.pk > sample.pk]),
    ):
        if some:
            yield f"{counted(len(some), f'{when} sample')} of this kind {_was(len(some))} drawn: {_fates(some)}."


def _fates(samples: Sequence[Sample]) -> str:
    def fate(sample: Sample) -> str:
        if sample.counts:
            return f"had {sample.counts['relevant']:,} of {sample.counts['sample']:,}"
        return "was abandoned" if sample.ended_at else "is unfinished"

    return "; ".join(f"no. {sample.number} {fate(sample)}" for sample in samples)


def _day(sample: Sample, time: datetime) -> str:
    local = time.astimezone(ZoneInfo(sample.review.matter.time_zone))
    return f"{local.day} {local:%B %Y}"


def _documents(count: int) -> str:
    return counted(count, "document")


def _was(count: int) -> str:
    return "was" if count == 1 else "were"
