"""Every fixed sample, blind audit and second review that a review began, in words."""

from collections.abc import Iterator

from apps.matters.core.rounding import chosen, counted
from apps.reports.core.pack.audits import AGREEMENT_CONFIDENCE
from apps.reports.core.pack.material import WorkProduct
from apps.reports.core.pack.report.blocks import (
    Block,
    Cell,
    Figures,
    day,
    heading,
    limits,
    paragraph,
    seed_of,
    table,
    texts,
    times,
    title_of,
    was,
)
from apps.reports.core.pack.tables import (
    ABANDONED,
    FINISHED,
    UNFINISHED,
    Audit,
    Pack,
    Review,
    Sample,
    SecondReview,
    about,
    within,
)

KINDS = {
    "richness": ("richness sample", "in scope"),
    "control": ("control set", "in scope and unread"),
    "elusion": ("elusion test", "in scope and unread"),
    "culled": ("sample of the culled", "that were culled"),
    "search": ("sample of a search", "that a search found"),
}
STRATA = {"relevant": "Coded relevant", "not_relevant": "Coded not relevant", "unread": "Unread"}
SEALED = "It is unfinished and has no result, so its documents are not listed."


def headlines(pack: Pack, review: Review) -> Iterator[str]:
    for sample in within(pack.samples, review):
        if sample.state == FINISHED and sample.kind in ("elusion", "culled"):
            figures, name = Figures(pack, sample.subject), f"{title_of(sample.subject)} ({KINDS[sample.kind][0]})"
            said = f"recall at {figures.share('recall')}"
            if sample.kind == "culled":
                said = f"the relevant documents among the culled at {figures.amount('total')}"
            yield f"{name} puts {said}, with {chosen(sample.confidence)} confidence."
    for audit in within(pack.audits, review):
        if audit.state == FINISHED:
            recall, name = Figures(pack, audit.subject).share("recall"), title_of(audit.subject)
            yield f"{name} (blind) puts recall at {recall}, with {chosen(audit.confidence)} confidence."


def section(pack: Pack, review: Review) -> Iterator[Block]:
    samples, audits = within(pack.samples, review), within(pack.audits, review)
    yield heading("Samples", 2)
    if not samples:
        yield paragraph("No sample of a fixed size was drawn in this review.")
    for sample in samples:
        yield from _sample(pack, sample, alike=sum(each.kind == sample.kind for each in samples))
    yield heading("Blind audits and second reviews", 2)
    if not audits:
        yield paragraph("No blind audit was drawn in this review.")
    for audit in audits:
        yield from _audit(pack, audit)
    for second in within(pack.second_reviews, review):
        yield from _second_review(pack, second)


def _sample(pack: Pack, sample: Sample, *, alike: int) -> Iterator[Block]:
    figures, (kind, frame) = Figures(pack, sample.subject), KINDS[sample.kind]
    yield heading(f"{title_of(sample.subject)}: {kind}{f', {sample.state}' * (sample.state != FINISHED)}", 3)
    drawn = (
        f"On {day(sample.drawn_on)}, {was(sample.size)} drawn at random from the "
        f"{counted(sample.frame_size, 'document')} {frame}."
    )
    agreed = "It was entered as one that the parties had agreed." * (sample.seed_agreed and sample.state != UNFINISHED)
    if sample.state == UNFINISHED:
        result = [SEALED]
    elif sample.state == ABANDONED:
        result = [
            f"It was abandoned with {figures['read']:,} read, of which {was(figures['relevant read'])} relevant.",
            "It has no result.",
        ]
    else:
        result = [
            f"Of the {figures['sample']:,}, {was(figures['relevant'])} relevant.",
            f"With {chosen(sample.confidence)} confidence, {figures['total low']:,} to {figures['total high']:,} of",
            f"the {figures['frame']:,} are relevant. As a share, that is {figures.share('share')}.",
        ]
        if figures.interval("recall"):
            result += [
                f"The review had found {figures['found']:,} by then, so its recall was {figures.share('recall')}."
            ]
    yield paragraph(drawn, *result, seed_of(pack, sample.subject), agreed)
    for material in (WorkProduct.QUERIES, WorkProduct.REASONS):
        yield from texts(pack, material, sample.subject)
    if sample.state != FINISHED:
        return
    looks = [row for row in about(pack.looks, sample.subject) if row.chosen]
    if looks:
        at = [Figures(pack, f"{row.subject}/look {row.look}/top {row.depth:g}%") for row in looks]
        yield paragraph(
            f"A ranking was measured against it {times(len(looks))}.",
            f"These are the figures at the cut-off chosen beforehand, the top {looks[0].depth:g}%.",
        )
        rows: list[tuple[Cell, ...]] = [
            (str(row.look), row.trained_on, each.share("recall"), each.share("precision"))
            for row, each in zip(looks, at, strict=True)
        ]
        yield table(["Look", "Decisions learnt from", "Recall", "Precision"], rows)
    seen, unopened = figures["earlier"] + figures["elsewhere"], figures["unopened"] + figures["set_aside"]
    later = [row for row in about(pack.requests, sample.review) if row.version > sample.request_version]
    yield limits(
        "The range is exact (hypergeometric). It takes each document's first reading as right.",
        f"Of the sample, {was(seen)} read outside its blind queue." * bool(seen),
        f"Of the sample, {was(unopened)} unreadable or set aside, and counted as not relevant." * bool(unopened),
        f"Of the frame, {was(sample.frame_size - figures['frame'])} withdrawn from the matter meanwhile, and left out."
        * (sample.frame_size != figures["frame"]),
        f"It is one of {alike} samples of this kind, and the confidence is of one alone." * (alike > 1),
        "The request has changed in meaning since." * any(row.doubts_yes or row.doubts_no for row in later),
        "Each range holds for one look. To look again and again, and stop when the figures are good, overstates them."
        * (len(looks) > 1),
    )


def _audit(pack: Pack, audit: Audit) -> Iterator[Block]:
    figures, strata = Figures(pack, audit.subject), about(pack.strata, audit.subject)
    yield heading(f"{title_of(audit.subject)}{f', {audit.state}' * (audit.state != FINISHED)}", 3)
    drawn = (
        f"On {day(audit.drawn_on)}, {counted(sum(each.size for each in strata), 'document')} were drawn at random from "
        "three strata and shuffled, to be coded again by auditors who see no earlier decision or score."
    )
    head, rows = ["Stratum", "Documents", "Drawn"], list[list[Cell]]()
    rows += [[STRATA[each.stratum], each.frame_size, each.size] for each in strata]
    columns = []
    if audit.state == UNFINISHED:
        result = SEALED
    elif audit.state == ABANDONED:
        result, columns = f"It was abandoned with {figures['judged']:,} coded, and has no result.", [figures]
    else:
        result, columns = f"With {chosen(audit.confidence)} confidence, {_findings(figures)}", [figures]
    if audit.adjudicated_position:
        columns.append(after := Figures(pack, f"{audit.subject}/adjudicated"))
        result += f" After the disagreements were adjudicated, {_findings(after)}"
    yield paragraph(drawn, result, seed_of(pack, audit.subject))
    for row, each in zip(rows, strata, strict=True):
        row += [column[f"hits in {each.stratum}"] for column in columns]
    yield table([*head, *["Judged relevant", "After adjudication"][: len(columns)]], rows)
    yield from texts(pack, WorkProduct.REASONS, audit.subject)
    if audit.state == FINISHED:
        unjudged = sum(each.size for each in strata) - figures["judged"]
        yield limits(
            "It takes the auditors' answers as right. The ranges are exact, and all hold at once (Bonferroni).",
            f"Of the documents, {was(figures['own work'])} judged by someone who had read them before."
            * bool(figures["own work"]),
            f"Of the documents, {was(unjudged)} withdrawn or set aside, and counted as not relevant." * bool(unjudged),
            "Only disagreements were adjudicated, which favours the review." * bool(audit.adjudicated_position),
        )


def _findings(figures: Figures) -> str:
    return (
        f"recall is {figures.share('recall')} and precision is {figures.share('precision')}, and the relevant "
        f"documents missed number {figures.amount('missed')}."
    )


def _second_review(pack: Pack, second: SecondReview) -> Iterator[Block]:
    figures = Figures(pack, second.subject)
    yield heading(f"{title_of(second.subject)}{f', {second.state}' * (second.state != FINISHED)}", 3)
    what = (
        f"a random {second.percent:g}% of coded documents" if second.percent else "a random sample of coded documents"
    )
    sent = f"From {day(second.drawn_on)}, {what}, {second.size:,} in all, went to be coded again, blind."
    if second.state == UNFINISHED:
        yield paragraph(sent, SEALED, seed_of(pack, second.subject))
        return
    both, first, other, neither = (figures[name] for name in ("both", "first only", "second only", "neither"))
    kappa = figures.values.get("kappa estimate")
    yield paragraph(
        sent,
        f"On the {both + first + other + neither:,} that both reviews read, with {chosen(AGREEMENT_CONFIDENCE)}",
        f"confidence, agreement is {figures.share('agreement')} and overlap is {figures.share('overlap')}.",
        "" if kappa is None else f"Cohen's kappa is {kappa:.2f}.",
        seed_of(pack, second.subject),
    )
    yield table(
        ["First review", "Second: relevant", "Second: not relevant"],
        [("Relevant", both, first), ("Not relevant", other, neither)],
    )
    yield limits(
        "Neither review is taken as right. Agreement is high by itself when few documents are relevant; overlap is the "
        "share of what either calls relevant that both do.",
        "It was closed before all its documents were coded." * (second.state == ABANDONED),
    )
