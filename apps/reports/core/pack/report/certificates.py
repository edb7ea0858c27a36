"""Every recall certificate that a review began, in words and as a chart."""

import math
from collections.abc import Iterator

from apps.matters.core.rounding import at_least, chosen, counted, likely
from apps.reports.core.pack.report.blocks import (
    Block,
    Figures,
    day,
    heading,
    limits,
    paragraph,
    seed_of,
    table,
    title_of,
    was,
)
from apps.reports.core.pack.tables import FINISHED, Certificate, Pack, Review, about, within

CAUSES = {
    "first": "with the review",
    "scope": "because documents came into the scope or left it",
    "request": "because the request changed in meaning",
}
STATES = {
    "closed": "Its figures are as they stood when the review was closed.",
    "running": "It is still running.",
    "superseded": "It was given up when the scope or the request changed, and its figures are as they stood then.",
}


def headline(pack: Pack, certificate: Certificate) -> str:
    figures, name = Figures(pack, certificate.subject), title_of(certificate.subject)
    earlier = ", for an earlier scope or request," * (certificate.state == "superseded")
    if "bound" not in figures.values:
        return f"{name}{earlier} gives no bound on recall, since no draw that counts towards one has been read."
    bound = at_least(figures.values["bound"], certificate.target)
    return (
        f"{name}{earlier} shows, with {chosen(certificate.confidence)} confidence, that recall is at least {bound}. "
        f"That {'meets' if figures['target reached'] else 'does not meet'} the target of {chosen(certificate.target)}."
        + _overturned(pack, certificate)
    )


def _overturned(pack: Pack, certificate: Certificate) -> str:
    """A ruling after the close leaves the figures frozen, and the reader has to know that the evidence has moved."""
    if certificate.state != "closed":
        return ""
    relevant, draws = about(pack.reviews, certificate.review)[0].relevant, about(pack.draws, certificate.subject)
    count = sum(draw.hit is False and not draw.pilot and draw.document in relevant for draw in draws)
    return (
        f" Since the review was closed, {counted(count, 'draw')} that the bound counts as not relevant "
        f"{'has' if count == 1 else 'have'} been coded relevant. The bound does not allow for that."
    ) * bool(count)


def section(pack: Pack, review: Review) -> Iterator[Block]:
    yield heading("Recall certificates", 2)
    if not (begun := within(pack.certificates, review)):
        yield paragraph("No recall certificate was begun in this review.")
        return
    yield paragraph(
        "Documents drawn at random from the unread part of the scope were mixed, unmarked, into the reviewers' queue.",
        "The fewer of them prove relevant, the fewer relevant documents can be left. The bound that follows stays",
        "valid however often anyone looks at it, and whenever the review stops.",
        "The target and the confidence were set before the first draw.",
    )
    if risk := Figures(pack, review.subject).values.get("chance of some wrong bound"):
        yield paragraph(
            f"In all, {len(begun)} certificates were begun. Each bound holds with its own confidence;",
            f"the chance that at least one of them is wrong is at most {risk * 100:.4g}%.",
        )
    for certificate in begun:
        yield from _certificate(pack, review, certificate, charted=certificate is begun[-1])


def _certificate(pack: Pack, review: Review, certificate: Certificate, *, charted: bool) -> Iterator[Block]:
    figures = Figures(pack, certificate.subject)
    yield heading(title_of(certificate.subject), 3)
    yield paragraph(
        f"It began on {day(certificate.begun_on)}, {CAUSES[certificate.cause]}.",
        STATES[certificate.state],
        f"Of {counted(figures['draws'], 'random draw')} towards the bound, {was(figures['hits'])} relevant."
        * bool(figures["draws"]),
        headline(pack, certificate),
        seed_of(pack, certificate.subject),
    )
    rows: list[tuple[str, int | str]] = [
        ("Documents in scope", figures["documents"]),
        ("Read", figures["read"]),
        ("Found relevant", figures["found"]),
    ]
    if pilots := figures["pilot draws"]:
        rows += [("Early draws, for the estimate alone", pilots), ("Relevant among those", figures["pilot hits"])]
    if "bound" in figures.values:
        rows += [
            (
                f"Most relevant documents that the scope can hold, at {chosen(certificate.confidence)} confidence",
                figures["most relevant"],
            )
        ]
        rows += [("Recall is at least", at_least(figures.values["bound"], certificate.target))]
    if "estimate" in figures.values:
        rows += [("Best estimate of recall", likely(figures.values["estimate"]))]
    yield table(["Figure", "Value"], rows)
    if charted and "bound" in figures.values and "found after 0" in figures.values:
        yield _chart(certificate, figures)
    if "bound" in figures.values or "estimate" in figures.values:
        yield _limits(pack, review, certificate, figures)


def _limits(pack: Pack, review: Review, certificate: Certificate, figures: Figures) -> Block:
    audited = any(audit.state == FINISHED for audit in within(pack.audits, review))
    return limits(
        "Relevant means coded so by the reviewers. The bound does not measure their mistakes: "
        + ("the blind audit below does." if audited else "that takes a blind audit, and none was finished."),
        "It covers the scope only, and counts a document as found only if a person read it.",
        f"It covers readable documents. It leaves out {counted(figures['unopenable'], 'unread document')} that nobody "
        f"could open; {was(figures['unopenable draws'])} drawn and counted as not relevant."
        * bool(figures["unopenable"]),
        f"It takes {counted(figures['vouched'], 'imported decision')} as read, on a supervisor's word."
        * bool(figures["vouched"]),
        "Whoever knew a secret seed could tell which documents are draws. Until the review is closed, the pack shows "
        "that each draw was one that could be drawn, but not that it was random. Draws not yet read are left out."
        * any(not seed.seed for seed in about(pack.seeds, certificate.subject)),
    )


def _chart(certificate: Certificate, figures: Figures) -> Block:
    """Its points are shares of the plot's width and height."""
    found = {int(name.split()[-1]): count for name, count in figures.values.items() if name.startswith("found after")}
    most, power = max(found), 10 ** math.floor(math.log10(max(max(found) / 6, 1)))
    step = next(power * times for times in (1, 2, 5, 10) if most / (power * times) <= 6)

    def line(total: float) -> list[list[float]]:
        return [[round(read / most, 4), round(count / total, 4)] for read, count in found.items()]

    return {
        "kind": "chart",
        "bound": line(figures["most relevant"]),
        "estimate": line(figures["relevant estimate"]),
        "target": certificate.target,
        "ticks": [[read / most, f"{read:,}"] for read in range(0, most + 1, step)],
        "legend": [
            f"Lower bound ({chosen(certificate.confidence)} confidence)",
            "Best estimate",
            f"Target ({chosen(certificate.target)})",
        ],
        "caption": "Recall as the reading went on, judged by all the draws. The points are in data/figures.csv.",
    }
