"""The figures of a review that closing it freezes."""

from dataclasses import dataclass

import numpy as np
from pyroaring import AbstractBitMap

from apps.documents.core.bitmaps import numbers_in
from apps.modeling.core import scale
from apps.modeling.models import Review
from apps.modeling.ranking import all_scores
from apps.protocols.state import State
from apps.protocols.wording import sentence_of
from apps.reports import curves
from apps.reports.outlook import Outlook, priced
from apps.reports.pace import Pace, team_of
from apps.reports.verdict import has_estimate, low_richness, verdict
from apps.validation.certificates.reading import reader_of
from apps.validation.certificates.standing import CertificateStatus
from apps.validation.certificates.terms import terms_of, unopenable_in
from apps.validation.core.forecast import forecast
from apps.validation.core.intervals import Interval
from apps.validation.core.schedule import Standing


@dataclass(frozen=True)
class Range:
    low: float
    estimate: float | None
    high: float


@dataclass(frozen=True)
class RecallPoint(Range):
    read: int


@dataclass(frozen=True)
class Figures:
    status: CertificateStatus
    sentence: str
    low_richness: str
    estimate: float | None
    relevant: Range | None
    left: Range | None
    richness: Range | None
    recall: list[RecallPoint]
    forecast: Outlook | None
    per_hour: float | None
    hourly_rate: float | None
    currency: str
    gain: list[tuple[int, int]]
    batches: list[curves.Batch]
    recent: curves.Batch | None
    scores: list[curves.Bin]
    reviewers: list[Pace]


def figures_of(review: Review, status: CertificateStatus) -> Figures:
    terms, team, estimated = terms_of(review), team_of(review), has_estimate(status)
    evidence, _ = reader_of(review, terms.certificate, terms.request_version).copy_at(status.ledger_position)
    tally = evidence.tally(terms.scope, unopenable_in(review))
    read, found = evidence.coded & terms.scope, evidence.relevant & terms.scope
    ranked, scores = tally.relevant[~tally.was_drawn], all_scores(review)
    unread, yes, no = (_scores_of(scores, numbers) for numbers in (terms.scope - read, found, read - found))
    standing = Standing(
        target=status.target,
        confidence=status.confidence,
        complete=status.complete,
        found=tally.found,
        unread=tally.unread,
        finds=ranked,
        draws=tally.draws,
        certifying=tally.certifying,
    )
    ahead = None  # It foresees a model that goes on learning, and reviewers who follow it.
    if not review.has_stages:
        ahead = forecast(standing, unread_scores=unread, read_scores=np.concatenate([yes, no]))
    outlook = None
    if ahead:
        prices = {"per_hour": team.per_hour, "rate": review.hourly_rate}
        outlook = priced(ahead, **prices, certifying=review.certify, may_stop=status.may_stop)

    def shown(interval: Interval | None) -> Range | None:
        return interval and Range(interval.low, interval.estimate if estimated else None, interval.high)

    return Figures(
        status=status,
        sentence=sentence_of(State(review)) if review.has_stages else verdict(status, review.sought),
        low_richness=low_richness(status, review.sought, team.per_hour),
        estimate=status.estimate if estimated else None,
        relevant=shown(status.relevant),
        left=shown(status.left),
        richness=shown(status.richness),
        recall=[RecallPoint(at.low, at.estimate if estimated else None, at.high, at.read) for at in status.series],
        forecast=outlook,
        per_hour=team.per_hour,
        hourly_rate=review.hourly_rate,
        currency=review.currency,
        gain=curves.gain_curve(tally.relevant),
        batches=curves.batches_of(ranked),
        recent=curves.recent_batch(ranked),
        scores=curves.score_bins(scale.shown(unread), scale.shown(yes), scale.shown(no)),
        reviewers=team.reviewers,
    )


def _scores_of(scores: np.ndarray | None, documents: AbstractBitMap) -> np.ndarray:
    """A document that was loaded after the newest round has none."""
    if scores is None or not len(scores):
        return np.empty(0, np.float32)
    return np.asarray(scores)[numbers_in(documents)[: documents.rank(len(scores) - 1)]]
