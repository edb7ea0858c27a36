"""A review's dashboard: its figures, live or frozen, and what is going on now."""

from collections.abc import Iterator
from typing import Any

from django.utils import timezone

from apps.matters.workers import worker_is_alive
from apps.modeling.models import Review
from apps.reports.figures import figures_of
from apps.reports.models import ClosedDashboard
from apps.reports.serializers import FiguresData, PresentData
from apps.reports.verdict import BY_PROTOCOL, next_step
from apps.validation.audits.findings import Latest, latest_audit
from apps.validation.certificates.standing import CertificateStatus, certificate_status
from apps.validation.models import Closing
from apps.validation.samples.wording import latest_samples


def dashboard_of(review: Review) -> dict[str, Any]:
    """As DashboardData describes it."""
    status = certificate_status(review)
    if review.closed_at:
        figures = ClosedDashboard.objects.filter(closing__review=review).latest("pk").figures
    else:
        figures = FiguresData(figures_of(review, status)).data
    return {**figures, **PresentData(_present(review, status)).data}


def refresh_seconds(data: dict[str, Any]) -> int:
    """A larger review's figures take longer to work out, and move more slowly."""
    return int(min(max(data["read"] / 10_000 + data["documents"] / 500_000, 2), 10))


def freeze(closing: Closing) -> None:
    """Inside the write that closes the review, so that no decision comes between."""
    figures = figures_of(closing.review, certificate_status(closing.review))
    ClosedDashboard.objects.create(closing=closing, figures=FiguresData(figures).data)


def _present(review: Review, status: CertificateStatus) -> dict[str, Any]:
    rounds = review.rounds.order_by("-number").values_list("finished_at", "ledger_position")
    trained_at, position = rounds.first() or (None, 0)
    audit, staged = latest_audit(review), review.has_stages and not review.closed_at
    return {
        "closed_at": review.closed_at,
        "next_step": BY_PROTOCOL if staged else next_step(status, audit.recall if audit else None),
        "waiting": status.waiting,
        "results": list(_results(review, audit)),
        "trained_at": trained_at,
        "model_age_seconds": trained_at and (timezone.now() - trained_at).total_seconds(),
        "untrained": review.field.codings.filter(changed__gt=position).count(),
        "worker_alive": worker_is_alive("training"),
    }


def _results(review: Review, latest: Latest | None) -> Iterator[dict[str, str]]:
    for each in latest_samples(review):
        yield {"name": str(each.sample), "sentence": each.sentence, "page": each.sample.get_absolute_url()}
    if latest:
        yield {"name": str(latest.audit), "sentence": latest.sentence, "page": latest.audit.get_absolute_url()}
