"""A certificate's draws and its bound, again from a pack."""

from collections.abc import Sequence
from itertools import zip_longest

from apps.reports.core.pack.tables import Certificate, Draw, about
from apps.reports.core.pack.working import Ledger, Working
from apps.validation.core.evidence import Drawn, Evidence, Tally
from apps.validation.core.recall import recall_of


def evidence_of(ledger: Ledger, certificate: Certificate, draws: Sequence[Draw]) -> Evidence:
    drawn = (Drawn(row.document, row.ledger_position + row.vouchings, row.frame, row.pilot) for row in draws)
    return ledger.evidence(certificate.ledger_position, certificate.request_version, certificate.vouchings, drawn)


def with_outcomes(draws: Sequence[Draw], tally: Tally) -> list[Draw]:
    """From the first that is not coded on, they have none."""
    outcomes = zip_longest(draws, tally.draws.known.tolist(), tally.draws.hit.tolist())
    return [draw._replace(known=known, hit=hit) for draw, known, hit in outcomes]


def work_certificate(working: Working, certificate: Certificate) -> None:
    subject, ledger = certificate.subject, working.ledger(certificate.review)
    draws, seeds = about(working.pack.draws, subject), working.seeds(subject)
    if stray := next((row for turn, row in enumerate(draws, 1) if row.turn != turn), None):
        raise ValueError(f"draw {stray.turn} is out of its turn")
    if stray := next((row for row in draws if row.document not in certificate.scope), None):
        raise ValueError(f"draw {stray.turn} is outside its scope")
    evidence = evidence_of(ledger, certificate, draws)
    if fault := evidence.first_false_draw(certificate.scope, seeds):
        working.faults.append(f"Draw {fault[0]} of {subject} {fault[1]}.")
    ends = [*(first for first, _ in seeds[1:]), len(draws) + 1]
    secret = sum(len(draws[first - 1 : end - 1]) for (first, seed), end in zip(seeds, ends, strict=True) if not seed)
    working.done.update(redrawn=len(draws) - secret, certificate=1)
    working.sealed += [subject] * bool(secret)

    tally = evidence.tally(certificate.scope, certificate.unopenable)
    pairs = list(zip(draws, with_outcomes(draws, tally), strict=True))
    for stated in [stated for stated, found in pairs if stated.hit != found.hit][:5]:
        blamed = ledger.blame(stated.document, certificate.ledger_position)
        working.faults.append(f"The outcome of draw {stated.turn} of {subject} does not follow from {blamed}.")
    for stated, found in [(stated, found) for stated, found in pairs if stated.known != found.known][:1]:
        working.check_count(f"draw {stated.turn} of {subject}", "known", stated.known or 0, found.known or 0)

    recall = recall_of(tally, target=certificate.target, confidence=certificate.confidence, complete=True)
    counted = tally.draws.counted
    figures = {
        "documents": recall.documents,
        "read": recall.read,
        "unread": recall.unread,
        "unopenable": recall.documents - recall.read - recall.unread,
        "vouched": recall.vouched,
        "found": recall.found,
        "pilot draws": len(tally.draws) - len(counted),
        "pilot hits": int(tally.draws.hit.sum() - counted.hit.sum()),
        "draws": len(counted),
        "hits": int(counted.hit.sum()),
        "unopenable draws": len(tally.unopenable),
        "most relevant": recall.most_relevant,
        "bound": recall.bound,
        "target reached": recall.may_stop,
        "estimate": recall.estimate,
    }
    working.put(subject, {**figures, "relevant": recall.relevant})
    so_far = [0, *tally.relevant.cumsum().tolist()]
    working.put(subject, {f"found after {point.read}": so_far[point.read] for point in recall.series})
