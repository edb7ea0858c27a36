"""What the report says. It is made from the pack's tables alone, so `verify` can make it again."""

from collections.abc import Iterator
from typing import Any

from apps.matters.core.rounding import counted
from apps.reports.core.pack.funnel import SET_ASIDE
from apps.reports.core.pack.material import WORK_PRODUCT
from apps.reports.core.pack.report import certificates, production, reviews, samples
from apps.reports.core.pack.report.blocks import (
    PART,
    TOTAL,
    Block,
    Figures,
    account,
    day,
    heading,
    items,
    limits,
    paragraph,
    table,
)
from apps.reports.core.pack.tables import (
    ABANDONED,
    COLLECTION,
    EXCEPTIONS,
    OTHER_REVIEWS,
    PRODUCTION,
    UNFINISHED,
    WITHDRAWN,
    Pack,
    about,
    within,
)


def contents_of(pack: Pack) -> dict[str, Any]:
    matter = pack.matter[0]
    blocks = [*_summary(pack), {"kind": "contents"}, *_collection(pack)]
    for review in pack.reviews:
        blocks += reviews.section(pack, review)
    blocks += [*production.section(pack), *_left_out(pack), *_checking(pack)]
    return {"matter": matter.name, "date": day(matter.made_on), "blocks": blocks}


def _summary(pack: Pack) -> Iterator[Block]:
    collection, produced = Figures(pack, COLLECTION), Figures(pack, PRODUCTION)
    yield heading("Summary")
    if pack.matter[0].synthetic:
        yield paragraph("This matter is a demonstration. Every person, company and message in it is invented.")
    yield paragraph(
        f"The collection has {counted(collection['for review'], 'document')} for review.",
        f"Of these, {produced['responsive']:,} are coded responsive.",
        f"Produced so far: {counted(produced['produced'], 'document')}, in {counted(len(pack.volumes), 'volume')}.",
        f"The privilege log has {counted(produced['logged'], 'document')}.",
    )
    for review in pack.reviews:
        figures = Figures(pack, review.subject)
        yield paragraph(
            f"In {review.subject}, people read {figures['read']:,} of the {figures['in scope']:,} documents in scope,",
            f"and found {figures['relevant']:,} relevant.",
            *(certificates.headline(pack, each) for each in within(pack.certificates, review)[-1:]),
            "" if review.closed_on else "This review is still open, so these figures are interim.",
        )
        if found := list(samples.headlines(pack, review)):
            yield items(found)
    begun: list[Any] = [*pack.samples, *pack.audits, *pack.second_reviews, *pack.privilege_samples]
    states = [row.state for row in begun]
    yield paragraph(
        f"This report lists {counted(len(pack.certificates), 'recall certificate')} and",
        f"{counted(len(begun), 'other random sample')}: all that were begun in its reviews and for privilege.",
        f"Samples abandoned: {states.count(ABANDONED):,}. Samples unfinished: {states.count(UNFINISHED):,}.",
        "Recall is the share of the relevant documents that a review found.",
        "An estimate is followed by its range, in brackets. The assumptions of each result are stated beside it.",
    )
    if others := pack.counts_of(OTHER_REVIEWS):
        yield paragraph(
            f"The matter has {counted(others['reviews'], 'other review')}, which this report does not cover, with",
            f"{counted(others['certificates'], 'certificate')}, {counted(others['samples'], 'sample')} and",
            f"{counted(others['audits'], 'audit')} begun.",
        )


def _collection(pack: Pack) -> Iterator[Block]:
    figures, exceptions = Figures(pack, COLLECTION), Figures(pack, EXCEPTIONS)
    yield heading("The collection")
    custodians = pack.counts_of(COLLECTION)["custodians"]
    yield paragraph(
        f"The documents came in {counted(figures['loads'], 'load')}.",
        f"They were collected from {counted(custodians, 'custodian')}." * bool(custodians),
        "A message and each of its attachments count as separate documents.",
        "In tables like this, a line in bold is the sum of those above it, back to the last line in bold.",
    )
    yield account(
        ["From collection to review", "Number"],
        ("Files, messages and load-file rows read", figures["files"], TOTAL),
        ("Duplicates, kept as further copies of one document", -figures["duplicates"]),
        ("Loaded before", -figures["loaded before"]),
        ("Rows that only updated a document", -figures["overlay rows"]),
        ("Rows that could not be loaded", -figures["rejected"]),
        ("Attachments and embedded files found inside them", figures["attachments"]),
        ("Added otherwise, as when an archive was opened at a later attempt", figures["otherwise added"]),
        ("Documents collected", figures["documents"], TOTAL),
        ("Withdrawn: loaded by mistake, sequestered, or an archive since unpacked", -figures[WITHDRAWN]),
        ("Set aside as system files or signature logos", -figures[SET_ASIDE]),
        ("Documents for review", figures["for review"], TOTAL),
        ("of which no text could be read", exceptions["all"], PART),
    )
    yield heading("Exceptions", 2)
    if not exceptions["all"]:
        yield paragraph("No document for review was recorded as unreadable.")
        return
    rows = [(row.name.capitalize(), exceptions[row.name]) for row in about(pack.groups, EXCEPTIONS)]
    yield account(["Why it could not be read", "Documents"], *rows, ("All exceptions", exceptions["all"], TOTAL))
    yield limits(
        "No search of the text finds these documents, and no model ranks them. They have a queue of their own.",
        "Those in a review's scope can be drawn in its samples like any other document.",
    )


def _left_out(pack: Pack) -> Iterator[Block]:
    included = pack.matter[0].included.split()
    yield heading("What this pack leaves out")
    yield paragraph(
        "Documents and people appear only as numbers. The pack has no document's text, subject, file name, path,",
        "address or identifier, no score, no note, and no reviewer's or custodian's name.",
        "That is apart from whatever the material put in below quotes or names." * bool(included),
        "The following can be attorney work product. Each is left out unless a supervisor puts it in.",
    )
    rows = [(label, "Put in" if kind in included else "Left out") for kind, label in WORK_PRODUCT.items()]
    yield table(["Material", "In this pack"], rows)


def _checking(pack: Pack) -> Iterator[Block]:
    matter = pack.matter[0]
    yield heading("Checking this report")
    yield paragraph(
        "The data files that come with this report hold every decision, seed and list of documents that its",
        "statistics rest on. The file format.md says how to work them out again with any software. The command",
        "“reviewplatform verify --pack FILE” does so from the files alone, and prints their fingerprint,",
        "which should be the one at the foot of each page.",
    )
    yield table(
        ["Record", "Value"],
        [
            ("Made on", f"{day(matter.made_on)} (all dates are in {matter.time_zone})"),
            ("Software", matter.software),
            ("Last decision in the ledger", f"{matter.ledger_position:,}"),
            ("Last entry in the audit log", f"{matter.audit_position:,}"),
            ("Head of the audit chain", matter.audit_hash),
        ],
    )
    yield limits(
        "Each entry of the audit log has a hash that covers all the entries before it, so the head above fixes the "
        "whole log as it stood. The log is not in this pack: it names people and documents.",
        "The files show that the figures follow from the recorded decisions. They cannot show that a decision was "
        "right, or that everything which should have been collected was.",
    )
