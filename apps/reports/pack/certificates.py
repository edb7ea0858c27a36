"""A review's certificates as a pack has them. Nothing here may tell which unread documents are draws."""

from itertools import takewhile

from apps.documents.sets import stored_set
from apps.modeling.models import Review
from apps.reports.core.pack import tables
from apps.reports.core.pack.certificates import evidence_of, with_outcomes
from apps.reports.core.pack.sheets import BadPack
from apps.reports.core.pack.tables import Documents, about
from apps.reports.core.pack.working import Ledger
from apps.reports.pack.draft import Draft
from apps.validation.certificates.standing import CertificateStatus, last_moment, thawed
from apps.validation.certificates.terms import terms_of, unopenable_in
from apps.validation.core.evidence import Tally
from apps.validation.models import Certificate

COLUMNS = ("turn", "number", "ledger_position", "vouchings", "frame", "pilot")


def add_certificates(draft: Draft, review: Review) -> None:
    subject = draft.subject(review)
    ledger = Ledger(draft.pack, subject, about(draft.pack.reviews, subject)[0].field)
    closing = review.closings.last() if review.closed_at else None
    closed, in_force = closing and thawed(closing.figures), terms_of(review).certificate
    for certificate in review.certificates.all():
        if certificate.ended_at:
            state, kept = "superseded", thawed(certificate.figures)
        elif closed and closed.number == certificate.number:
            state, kept = "closed", closed
        else:
            state, kept = "running" if certificate == in_force and not closed else "superseded", None
        position, vouchings = (kept.ledger_position, kept.vouchings) if kept else last_moment(review, certificate)
        record = tables.Certificate(
            subject=f"{subject}/certificate {certificate.number}",
            review=subject,
            state=state,
            cause=certificate.cause,
            begun_on=draft.day(certificate.begun_at),
            target=certificate.target,
            confidence=certificate.confidence,
            request_version=certificate.request_version,
            ledger_position=position,
            vouchings=vouchings,
            scope=stored_set(certificate.scope_id),
            unopenable=Documents(kept.marked if kept else unopenable_in(review)),
        )
        draft.pack.certificates.append(record)
        _add_draws(draft, ledger, certificate, record, kept, may_go_on=not (closed or certificate.ended_at))


def _add_draws(
    draft: Draft,
    ledger: Ledger,
    certificate: Certificate,
    record: tables.Certificate,
    kept: CertificateStatus | None,
    *,
    may_go_on: bool,
) -> None:
    made = certificate.draws.filter(ledger_position__lte=record.ledger_position, vouchings__lte=record.vouchings)
    draws = [tables.Draw(record.subject, *row) for row in made.order_by("turn").values_list(*COLUMNS)]
    evidence = evidence_of(ledger, record, draws)
    tally = evidence.tally(record.scope, record.unopenable)
    if kept and not _agrees(tally, kept):
        raise BadPack(f"The figures kept for {record.subject} do not follow from the ledger.")
    shown, seeds = with_outcomes(draws, tally), list(certificate.seeds.all())
    if may_go_on:  # Even one that nobody can open may yet be read.
        shown = list(takewhile(lambda draw: draw.document not in evidence.waiting, shown))
    elif not all(seed.revealed_at for seed in seeds):
        shown = shown[: len(tally.draws)]
    draft.pack.draws += shown
    for seed, end in zip(seeds, [*(seed.first_turn - 1 for seed in seeds[1:]), len(draws)], strict=True):
        # One that was revealed before a reopening would give away those of its draws that still wait.
        draft.seed(
            record.subject, seed.secret, secret=not seed.revealed_at or end > len(shown), first_turn=seed.first_turn
        )


def _agrees(tally: Tally, kept: CertificateStatus) -> bool:
    draws = zip(vars(tally.draws).values(), vars(kept.draws).values(), strict=True)
    counts = (tally.documents, tally.unread, tally.found) == (kept.documents, kept.unread, kept.found)
    return counts and all(again.tolist() == then.tolist() for again, then in draws)
