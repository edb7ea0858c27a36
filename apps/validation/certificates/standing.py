"""Where a review's certificate stands."""

from dataclasses import dataclass, field, fields, replace
from enum import StrEnum
from typing import Any

import numpy as np
from pyroaring import AbstractBitMap

from apps.documents.sets import stored_set
from apps.matters.core.rounding import counted
from apps.modeling.judgments import DOUBTS
from apps.modeling.models import Review
from apps.modeling.scopes import culled_from, suppressed_from
from apps.validation.certificates.reading import Reader, counters_of, reader_of
from apps.validation.certificates.terms import Terms, terms_of, unopenable_in
from apps.validation.certificates.waiting import overturned_since, waiting_for
from apps.validation.core.certificate import Draws
from apps.validation.core.evidence import Tally
from apps.validation.core.intervals import Interval
from apps.validation.core.recall import Costly, Point, Recall, counts_of, recall_of
from apps.validation.models import Certificate


class Stage(StrEnum):
    OFF = "off"
    NO_EVIDENCE = "no evidence"
    PILOT = "pilot"  # There is an estimate, but no bound.
    CERTIFYING = "certifying"  # There is a bound, under the target. There may be no estimate yet.
    CERTIFIED = "certified"
    CLOSED = "closed"  # The figures are as they stood then, and may be None.


@dataclass(frozen=True, kw_only=True)
class CertificateStatus(Recall):
    """See Recall for the figures. They count only what a person has read, under the request in force."""

    stage: Stage
    target: float
    confidence: float
    complete: bool
    number: int | None  # Of the certificate; None if it has yet to begin.
    ledger_position: int
    draws: Draws  # Up to the first that is not coded.
    drawn: int  # All that have been made. Show it to nobody: its changes tell which refills brought a draw.
    unopenable: list[int]  # Places in `draws` that count as misses because nobody can open them.
    # With the ledger's position, these two let the figures be worked out again after things have moved on.
    vouchings: int = 0
    marked: list[int] = field(default_factory=list)  # Every document then marked as impossible to open.
    culled: int = 0  # Documents outside the scope.
    suppressed: int = 0  # Of those, messages that others in the scope hold.
    waiting: str = ""  # What holds the bound up or, once closed, puts it in doubt. It names no document or person.

    @property
    def coded_draws(self) -> int:
        return len(self.draws)

    @property
    def pilots(self) -> int:
        return int(self.draws.pilot.sum())

    @property
    def hits(self) -> int:
        return int(self.draws.hit.sum())

    @property
    def provisos(self) -> str:
        """To be said wherever the bound is, since each of these can raise it without more reading."""
        said = []
        if self.culled:
            said.append(f"That is within the scope, and says nothing of {counted(self.culled, 'culled document')}.")
        if self.suppressed:
            said.append(
                f"They include {counted(self.suppressed, 'suppressed message')}, held whole by others in scope."
            )
        if marked := self.documents - self.read - self.unread:
            said.append(f"This leaves out {counted(marked, 'unread document')} marked as impossible to open.")
        if self.vouched:
            said.append(f"It takes {counted(self.vouched, 'imported decision')} as read, on a supervisor's word.")
        if self.number and self.number > 1:
            said.append(f"It is certificate {self.number} of this review, and the confidence is of one alone.")
        return " ".join(said)

    @property
    def unopened(self) -> int:
        return len(self.unopenable)


def certificate_status(review: Review) -> CertificateStatus:
    if review.closed_at and (closing := review.closings.last()):
        status = thawed(closing.figures)
        doubt = overturned_since(review, status.number, status.draws, status.ledger_position) if status.number else ""
        return replace(status, stage=Stage.CLOSED, waiting=doubt)
    return live_status(review, terms_of(review))


def live_status(review: Review, terms: Terms) -> CertificateStatus:
    certificate = terms.certificate
    reader = reader_of(review, certificate, terms.request_version)
    tally, basis = _tally(review, reader, counters_of(review)[0], terms.scope)
    settings = {"target": review.target, "confidence": review.confidence, "complete": terms.complete}
    if certificate:
        settings |= {"target": certificate.target, "confidence": certificate.confidence}
    status = _status(tally, certificate, basis, settings, on=review.certify)
    if review.scope_set_id:
        status = replace(status, culled=len(culled_from(review)), suppressed=suppressed_from(review))
    return replace(status, waiting=waiting_for(review, terms, tally) if review.certify and not status.may_stop else "")


def last_status(review: Review, certificate: Certificate) -> CertificateStatus:
    """Of one whose terms no longer hold. Decisions under a later meaning of the request are no part of it."""
    if certificate.ended_at:
        return thawed(certificate.figures)
    reader = reader_of(review, certificate, certificate.request_version)
    position, vouchings = last_moment(review, certificate)
    if reader.position > position or len(reader.vouched_at) > vouchings:
        reader = Reader(review, certificate.pk, certificate.request_version, vouchings)
    tally, basis = _tally(review, reader, position, stored_set(certificate.scope_id))
    settings = {"target": certificate.target, "confidence": certificate.confidence, "complete": tally.certifying}
    return _status(tally, certificate, basis, settings, on=True)


def last_moment(review: Review, certificate: Certificate) -> tuple[int, int]:
    """The ledger's position and the number of vouchings: now, or when the request next changed in meaning."""
    later = review.requests.filter(change__in=DOUBTS, version__gt=certificate.request_version).order_by("version")
    if change := later.first():
        return change.ledger_position, review.vouchings.filter(created_at__lt=change.created_at).count()
    return counters_of(review)[0], review.vouchings.count()


def frozen(status: CertificateStatus) -> dict[str, Any]:
    """As JSON."""
    figures = {each.name: getattr(status, each.name) for each in fields(status)}
    return figures | {"draws": [column.tolist() for column in vars(status.draws).values()], "waiting": ""}


def thawed(figures: Any) -> CertificateStatus:
    kinds = (np.int64, np.int64, bool, bool)
    parts = {
        "stage": Stage(figures["stage"]),
        "draws": Draws(*(np.array(column, kind) for column, kind in zip(figures["draws"], kinds, strict=True))),
        "relevant": figures["relevant"] and Interval(*figures["relevant"]),
        "series": tuple(Point(*point) for point in figures["series"]),
        "costly": figures["costly"] and Costly(*figures["costly"]),
    }
    return CertificateStatus(**figures | parts)


def _tally(review: Review, reader: Reader, position: int, scope: AbstractBitMap) -> tuple[Tally, dict[str, Any]]:
    """With what it is as of."""
    marked = unopenable_in(review)
    evidence, position = reader.copy_at(position)
    basis = {"ledger_position": position, "vouchings": len(reader.vouched_at), "marked": list(marked)}
    return evidence.tally(scope, marked), basis


def _status(
    tally: Tally, certificate: Certificate | None, basis: dict[str, Any], settings: dict[str, Any], *, on: bool
) -> CertificateStatus:
    recall = recall_of(tally, **settings) if on else Recall(**counts_of(tally))
    stages = {
        Stage.OFF: not on,
        Stage.CERTIFIED: recall.may_stop,
        Stage.CERTIFYING: recall.bound is not None,
        Stage.PILOT: recall.estimate is not None,
    }
    return CertificateStatus(
        **vars(recall),
        **settings,
        stage=next((stage for stage, reached in stages.items() if reached), Stage.NO_EVIDENCE),
        number=certificate.number if certificate else None,
        **basis,
        draws=tally.draws,
        drawn=len(tally.numbers),
        unopenable=tally.unopenable,
    )
