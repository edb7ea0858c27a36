"""A review's relevant documents, parted into those that random samples turned up and those found otherwise."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from django.urls import reverse
from pyroaring import AbstractBitMap, BitMap

from apps.documents.core.bitmaps import numbers_in
from apps.documents.sets import stored_set
from apps.modeling.models import Review
from apps.validation.certificates.listing import certificates_of
from apps.validation.certificates.reading import reader_of
from apps.validation.certificates.standing import CertificateStatus, certificate_status
from apps.validation.certificates.terms import terms_of, unopenable_in
from apps.validation.models import AuditResult, AuditStratum, BlindAudit, Sample


@dataclass(frozen=True)
class Source:
    """A sample with a result."""

    name: str
    page: str
    misses: list[int]
    # What had been found when it was drawn. Draws are made all through a review, so they have no such moment.
    found_then: AbstractBitMap | None = None


@dataclass(frozen=True)
class Finds:
    found: np.ndarray  # In the order read. It has no sample's misses, and nothing from an unfinished sample.
    sources: list[Source]


def finds_of(review: Review) -> Finds:
    """Of a review that is open, or is being closed."""
    status, terms = certificate_status(review), terms_of(review)
    with reader_of(review, terms.certificate, terms.request_version).at(status.ledger_position) as evidence:
        tally = evidence.tally(terms.scope, unopenable_in(review))
    sources = [*finished_samples(review), *_draws(review, status, terms.request_version)]
    # A sample's finds are coded relevant like any other. Left among the found, each would supply its own topics.
    apart = _unfinished(review).union(*(BitMap(source.misses) for source in sources))
    found = tally.read[tally.relevant]
    return Finds(found[~np.isin(found, numbers_in(apart))], sources)


def finished_samples(review: Review) -> Iterator[Source]:
    """Elusion tests and audits. One drawn under an earlier meaning of the request says nothing of this one."""
    current = {"request_version__gte": terms_of(review).request_version}
    for sample in review.samples.filter(kind=Sample.Kind.ELUSION, counts__isnull=False, **current):
        misses = [number for number, relevant, _ in sample.answers or [] if relevant]
        yield Source(str(sample), sample.get_absolute_url(), misses, stored_set(sample.read_relevant_id))
    for audit in review.blind_audits.filter(state=BlindAudit.State.FINISHED, **current):
        *_, result = audit.results.all()
        found = stored_set(audit.strata.get(kind=AuditStratum.Kind.RELEVANT).frame_id)
        name = f"{audit}, after adjudication" if result.stage == AuditResult.Stage.ADJUDICATED else str(audit)
        yield Source(name, audit.get_absolute_url(), [n for n in result.relevant if n not in found], found)


def _draws(review: Review, status: CertificateStatus, request_version: int) -> Iterator[Source]:
    """Only those that the bound rests on. To set a later one apart would tell that it is a draw."""
    hits, coded = [], 0
    for each in certificates_of(review, status):
        if each.certificate.request_version == request_version:
            made = each.certificate.draws.order_by("turn").values_list("number", flat=True)[: each.status.coded_draws]
            hits += [number for number, hit in zip(made, each.status.draws.hit, strict=True) if hit]
            coded += each.status.coded_draws
    if coded:
        page = reverse("certificate", args=[review.matter.slug, review.pk])
        yield Source("The certificate's draws", page, list(dict.fromkeys(hits)))


def _unfinished(review: Review) -> BitMap:
    """What unfinished samples drew from the unread. An audit needs no such care: its answers are not in force."""
    samples = Sample.objects.filter(review__field=review.field_id, ended_at=None).select_related("queue")
    return BitMap().union(*(BitMap(sample.queue.drawn) - stored_set(sample.read_id) for sample in samples))
