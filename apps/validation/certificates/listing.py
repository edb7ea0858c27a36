"""Every certificate that a review has begun, and the draws that may be shown."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django.http import HttpResponseBase

from apps.documents.bulk import rows_having
from apps.documents.models import Document, document_key
from apps.documents.spreadsheets import table_response
from apps.modeling.models import Review
from apps.validation.certificates.standing import CertificateStatus, certificate_status, last_status
from apps.validation.models import Certificate


@dataclass(frozen=True)
class Listed:
    certificate: Certificate
    status: CertificateStatus
    in_force: bool

    @property
    def seeds(self) -> list[dict[str, Any]]:
        return [
            {"first_turn": seed.first_turn, "sha256": seed.sha256, "seed": seed.secret if seed.revealed_at else None}
            for seed in self.certificate.seeds.all()
        ]


def certificates_of(review: Review, status: CertificateStatus) -> list[Listed]:
    """`status` is the review's."""
    return [_listed(review, each, status) for each in review.certificates.prefetch_related("seeds")]


def caution(listed: list[Listed]) -> str:
    if len(listed) < 2:
        return ""
    risk = min(sum(1 - each.certificate.confidence for each in listed), 1)
    return (
        f"{len(listed)} certificates have been begun. Each bound holds with its own confidence; "
        f"the chance that at least one of them is wrong is at most {risk * 100:.4g}%."
    )


def download_draws(review: Review, certificate: Certificate, format: str) -> HttpResponseBase:
    """Those that the figures rest on: up to the first that is not coded."""
    rows = list(_draws(review, _listed(review, certificate, certificate_status(review))))
    return table_response(f"{review} certificate {certificate.number} draws", rows, format)


def _listed(review: Review, certificate: Certificate, status: CertificateStatus) -> Listed:
    in_force = certificate.number == status.number
    return Listed(certificate, status if in_force else last_status(review, certificate), in_force)


def _draws(review: Review, listed: Listed) -> Iterator[list[Any]]:
    yield ["Draw", "Id", "Ledger position", "Pilot", "Frame (U)", "Relevant outside it (F)", "Hit (X)", "Unopenable"]
    draws, unopenable = listed.status.draws, set(listed.status.unopenable)
    made = list(listed.certificate.draws.order_by("turn").values_list("number", "ledger_position")[: len(draws)])
    keys = [document_key(review.matter_id, number) for number, _ in made]
    named = dict(rows_having(Document.objects.exclude(state=Document.State.WITHDRAWN), "pk", keys, "identifier"))
    columns = (column.tolist() for column in (draws.pilot, draws.frame, draws.known, draws.hit.astype(int)))
    for place, (key, (_, position), *figures) in enumerate(zip(keys, made, *columns, strict=True)):
        # One that nobody could open may yet be read, so it is not named while the review goes on.
        secret = place in unopenable and not review.closed_at
        yield [place + 1, None if secret else named.get(key), position, *figures, place in unopenable]
