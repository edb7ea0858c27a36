"""The report's part on privilege and production."""

from collections.abc import Iterator

from apps.matters.core.rounding import counted
from apps.productions.core.bates import bates
from apps.productions.core.findings import RULES
from apps.productions.core.privilege_bound import bound_in_words
from apps.reports.core.pack.material import WorkProduct
from apps.reports.core.pack.production import CLAWBACK, OVERRIDE, RELEASE, SCREEN
from apps.reports.core.pack.report.blocks import (
    PART,
    TOTAL,
    Block,
    Cell,
    Figures,
    account,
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
from apps.reports.core.pack.report.samples import SEALED
from apps.reports.core.pack.tables import FINISHED, PRODUCTION, UNFINISHED, Pack, PrivilegeSample


def section(pack: Pack) -> Iterator[Block]:
    figures = Figures(pack, PRODUCTION)
    yield heading("Production")
    yield paragraph(
        "Responsive here means coded so now, in any way, in or out of scope. Only final volumes count as produced,",
        "and a clawback's replacement pages count in place of the originals.",
        "Slip sheets are counted only where a document was withheld, and not where one could not be imaged.",
    )
    yield account(
        ["From coding to production", "Documents"],
        ("Coded responsive", figures["responsive"], TOTAL),
        ("Withheld for privilege, and logged", -figures["responsive withheld"]),
        ("Neither produced nor logged as withheld", -figures["responsive outstanding"]),
        ("Responsive and produced", figures["responsive produced"], TOTAL),
        ("Family members and others, not themselves coded responsive", figures["others produced"]),
        ("Produced", figures["produced"], TOTAL),
        ("of which in full", figures["whole"], PART),
        ("of which with redactions", figures["redacted"], PART),
    )
    yield from _volumes(pack)
    yield from _clawbacks_and_releases(pack)
    yield heading("Privilege")
    yield from _log(figures)
    yield heading("The screen", 2)
    screen = pack.counts_of(SCREEN)
    lists = [counted(screen[f"{kind}s"], kind) for kind in ("attorney", "firm", "term") if screen[f"{kind}s"]]
    sought = " and ".join(filter(None, [", ".join(lists[:-1]), *lists[-1:]]))
    yield paragraph(
        f"The screen looks for {sought}." if lists else "No list of attorneys, firms or terms was set up.",
        "A reviewer's claim flags a document too, and so does a model of privilege if one was trained.",
        "A flagged document goes out only after a decision at second level, or on an override.",
    )
    yield account(
        ["Flagged documents, in the whole collection", "Number"],
        ("Decided at second level", screen["decided"]),
        ("Not decided, or flagged again since", screen["waiting"]),
        ("Flagged", screen["hits"], TOTAL),
    )
    yield from texts(pack, WorkProduct.PRIVILEGE_TERMS, SCREEN)
    if not pack.privilege_samples:
        yield paragraph("No sample was drawn to bound the privileged documents left in the production.")
    for sample in pack.privilege_samples:
        yield from _sample(pack, sample)


def _volumes(pack: Pack) -> Iterator[Block]:
    yield heading("Volumes", 2)
    rows: list[tuple[Cell, ...]] = []
    for volume in pack.volumes:
        figures = Figures(pack, volume.subject)
        span = " to ".join(bates(volume.prefix, volume.padding, counter) for counter in (volume.first, volume.last))
        counts = (figures["images"] + figures["native"], figures["redacted"], figures["withheld"], volume.pages)
        rows.append((volume.name, day(volume.produced_on) if volume.produced_on else "", span, *counts))
    if rows:
        if _numbered(pack, CLAWBACK):
            yield paragraph("Each volume is counted here as it was first produced, before any clawback.")
        yield table(["Volume", "Date", "Bates numbers", "In full", "Redacted", "Slip sheets", "Pages"], rows, wide=2)
    else:
        yield paragraph("No volume has been finalised.")
    overrides = _numbered(pack, OVERRIDE)
    if not overrides:
        yield paragraph("The check before producing has never been overridden.")
        return
    yield paragraph(
        f"A supervisor overrode the check before producing {times(len(overrides))}, with a reason",
        "on record. This counts overrides for releases too, and for volumes that never went out.",
    )
    rules = dict.fromkeys(rule for counts in overrides.values() for rule in counts)
    yield table(
        ["What the check found", "Documents"],
        [(RULES[r].title if r in RULES else r, sum(each.get(r, 0) for each in overrides.values())) for r in rules],
    )


def _clawbacks_and_releases(pack: Pack) -> Iterator[Block]:
    yield heading("Clawbacks and releases", 2)
    columns = {
        CLAWBACK: ("No document has been clawed back.", ["withheld", "redacted", "volumes corrected"]),
        RELEASE: (
            "No document has been released to the other side's counsel.",
            ["documents", "taken back", "disputes"],
        ),
    }
    for kind, (nothing, names) in columns.items():
        found = _numbered(pack, kind).items()
        rows: list[list[Cell]] = [[title_of(subject), *(counts[name] for name in names)] for subject, counts in found]
        head = ["Clawed back" if kind == CLAWBACK else "Shown to the other side's counsel", *map(str.capitalize, names)]
        yield table(head, rows) if rows else paragraph(nothing)
    if sequestered := pack.counts_of(PRODUCTION).get("sequestered"):
        yield paragraph(f"At another party's demand, {was(sequestered)} sequestered, and counted as withdrawn.")


def _log(figures: Figures) -> Iterator[Block]:
    yield heading("The log", 2)
    yield account(
        ["Documents in the privilege log", "Number"],
        ("Withheld, with a slip sheet in a volume", figures["withheld with a slip sheet"]),
        ("Withheld, and in no volume", figures["withheld in no volume"]),
        ("Claimed in full after being produced, and not yet replaced", figures["withheld but out"]),
        ("Produced with redactions", figures["redacted and out"]),
        ("Claimed in part after being produced in full, and not yet replaced", figures["redacted but out whole"]),
        ("To be redacted, and not yet produced", figures["redacted and not out"]),
        ("Logged", figures["logged"], TOTAL),
    )
    if figures["slip sheets not logged"] or figures["redactions not logged"]:
        yield paragraph(
            f"The volumes also have {counted(figures['slip sheets not logged'], 'slip sheet')} and",
            f"{counted(figures['redactions not logged'], 'redacted document')} for which no privilege is claimed now.",
        )


def _sample(pack: Pack, sample: PrivilegeSample) -> Iterator[Block]:
    figures = Figures(pack, sample.subject)
    yield heading(f"{title_of(sample.subject)}{f', {sample.state}' * (sample.state != FINISHED)}", 3)
    result = f"It took {sample.size:,} of {counted(sample.frame_size, 'document')}."
    if sample.state == UNFINISHED:
        result += f" {SEALED}"
    elif sample.state == FINISHED:
        counts = {"frame": sample.frame_size, "sample": figures["read"], "found": figures["privileged"]}
        result = bound_in_words(**counts, confidence=sample.confidence)
    else:
        result += f" It was abandoned with {figures['read']:,} read, of which {was(figures['privileged'])} privileged."
    yield paragraph(f"It was drawn on {day(sample.drawn_on)}.", result, seed_of(pack, sample.subject))
    for kind in (WorkProduct.QUERIES, WorkProduct.REASONS):
        yield from texts(pack, kind, sample.subject)
    if sample.state == FINISHED:
        several = len(pack.privilege_samples)
        yield limits(
            "The bound is exact (hypergeometric) and one-sided. It takes the second-level readers' answers as right, "
            "and covers the documents that were to be produced when it was drawn.",
            "Decisions on privilege are not in this pack, so the sample's answers are taken as recorded.",
            f"It is one of {several} such samples, and the confidence is of one alone." * (several > 1),
        )


def _numbered(pack: Pack, kind: str) -> dict[str, dict[str, int]]:
    subjects = dict.fromkeys(row.subject for row in pack.counts if row.subject.startswith(f"{kind} "))
    return {subject: pack.counts_of(subject) for subject in subjects}
