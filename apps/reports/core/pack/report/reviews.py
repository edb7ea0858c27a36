"""One review's part of the report: its funnel, culling, protocol and settings, and then its validation."""

from collections.abc import Iterator

from apps.matters.core.rounding import chosen, counted
from apps.reports.core.pack.material import WorkProduct
from apps.reports.core.pack.report import certificates, samples
from apps.reports.core.pack.report.blocks import (
    PART,
    TOTAL,
    Block,
    Figures,
    account,
    day,
    heading,
    limits,
    paragraph,
    table,
    texts,
    title_of,
)
from apps.reports.core.pack.tables import COLLECTION, FINISHED, Pack, Review, about, within

CHANGES = {
    (False, False): "In wording only: every decision stood",
    (False, True): "Wider: documents coded not relevant counted as unread again",
    (True, False): "Narrower: documents coded relevant counted as unread again",
    (True, True): "Wider in part and narrower in part: every document counted as unread again",
}
CAUSES = {"chosen": "Chosen by a supervisor", "loaded": "Documents were loaded"}
SOURCES = {"protocol": "By the protocol", "search": "From a search's hits", "coded": "Coded already"}


def section(pack: Pack, review: Review) -> Iterator[Block]:
    subject, figures = review.subject, Figures(pack, review.subject)
    names = [row.text for row in pack.work_product if (row.kind, row.subject) == (WorkProduct.NAMES, subject)]
    yield heading(": ".join([title_of(subject), *names]))
    yield paragraph(
        f"It began on {day(review.begun_on)}, and",
        f"was closed on {day(review.closed_on)}." if review.closed_on else "is still open.",
        f"It rests on {counted(figures['decisions'], 'decision')}, with {counted(figures['readers'], 'reader')}.",
        "A document counts as read only if a person coded it with the document before them, under the request in",
        "force, or if a supervisor vouched that an imported decision was made so.",
    )
    yield account(
        ["From review to reading", "Documents"],
        ("Documents for review", Figures(pack, COLLECTION)["for review"], TOTAL),
        ("Culled", -figures["culled"]),
        ("In scope", figures["in scope"], TOTAL),
        ("Not read", -figures["unread"]),
        (
            "of which coded relevant in bulk, by import or under an earlier request",
            figures["unread and coded yes"],
            PART,
        ),
        ("of which accepted as relevant on the model's prediction", figures["unread and accepted"], PART),
        ("of which marked as impossible to open", figures["unread and unopenable"], PART),
        ("Read", figures["read"], TOTAL),
        ("Read and not relevant", -figures["not relevant"]),
        ("Read and relevant", figures["relevant"], TOTAL),
    )
    yield from _culling(pack, review, figures)
    yield from _protocol(pack, review)
    yield from certificates.section(pack, review)
    yield from samples.section(pack, review)


def _culling(pack: Pack, review: Review, figures: Figures) -> Iterator[Block]:
    yield heading("Culling", 2)
    if not (scopes := about(pack.scopes, review.subject)):
        yield paragraph("Nothing was culled: the scope has always been every document for review.")
        return
    yield paragraph("The scope is the part of the collection that the review covers. Every version of it is listed.")
    head = ["Version", "Date", "Cause", "Collected", "In scope", "Culled", "Suppressed"]
    rows = [
        (str(s.version), day(s.made_on), CAUSES[s.cause], s.collected, s.size, s.collected - s.size, s.suppressed)
        for s in scopes
    ]
    yield table(head, rows, wide=2)
    for scope in scopes:
        for kind in (WorkProduct.QUERIES, WorkProduct.REASONS):
            yield from texts(pack, kind, f"{review.subject}/scope {scope.version}")
    sampled = any((row.kind, row.state) == ("culled", FINISHED) for row in within(pack.samples, review))
    if figures["culled"]:
        yield limits(
            "Recall is measured inside the scope, and says nothing of the culled documents.",
            "A sample of them is reported below." if sampled else "No sample of the culled documents was finished.",
            "Suppressed messages are among the culled: others in scope hold them whole." * bool(scopes[-1].suppressed),
        )


def _protocol(pack: Pack, review: Review) -> Iterator[Block]:
    subject = review.subject
    yield heading("Protocol and settings", 2)
    yield table(["Setting", "Value"], [(row.name, row.value) for row in about(pack.settings, subject)])
    if changes := about(pack.requests, subject)[1:]:
        rows = [(str(r.version), day(r.made_on), CHANGES[r.doubts_yes, r.doubts_no]) for r in changes]
        yield table(["Request", "Date", "How it changed"], rows, wide=2)
    else:
        yield paragraph("The request was never changed.")
    if vouchings := about(pack.vouchings, subject):
        yield paragraph(
            f"A supervisor vouched that people had read the documents of {counted(len(vouchings), 'import')}."
        )
    for kind in (WorkProduct.REQUESTS, WorkProduct.GUIDANCE, WorkProduct.REASONS, WorkProduct.SEEDS):
        yield from texts(pack, kind, subject)
    if rounds := about(pack.rounds, subject):
        head = ["Training round", "How its documents were chosen", "Documents", "Decisions learnt from"]
        learnt = ["not finished" if row.trained_on is None else row.trained_on for row in rounds]
        yield table(
            head, [(str(r.number), SOURCES[r.source], len(r.documents), n) for r, n in zip(rounds, learnt, strict=True)]
        )
    yield from texts(pack, WorkProduct.QUERIES, subject)
    yield from texts(pack, WorkProduct.MODEL_TERMS, subject)
    for cut in within(pack.cuts, review):
        figures = Figures(pack, cut.subject)
        where = f"at the top {cut.depth:g}% of the ranking" if cut.depth else "by nearness to the seeds"
        yield heading(title_of(cut.subject), 3)
        yield paragraph(
            f"On {day(cut.made_on)} a frozen model divided the uncoded documents {where}.",
            f"It sent {figures['to review']:,} to be read, accepted {figures['accepted']:,} unread as relevant,",
            f"and left {figures['rejected']:,} unread as not relevant.",
        )
        if not cut.validated_by:
            yield paragraph("No elusion test was finished while this cut-off was in force.")
            continue
        [sample] = about(pack.samples, cut.validated_by)
        yield paragraph(
            f"By {title_of(sample.subject).lower()}, with {chosen(sample.confidence)} confidence, the recall of",
            f"what was read as relevant or accepted is {figures.share('recall')}.",
            f"The precision of what was accepted is {figures.share('precision')}." * bool(cut.accepted),
        )
        yield limits("The model's scores are not in this pack, so the three classes are taken as recorded.")
