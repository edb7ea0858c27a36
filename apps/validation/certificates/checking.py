"""For `verify`: every draw is made again, from its seed and the ledger."""

from collections.abc import Iterator

from apps.documents.sets import stored_set
from apps.matters.models import Matter
from apps.validation.certificates.beginning import seal_of
from apps.validation.certificates.reading import Reader, counters_of
from apps.validation.certificates.standing import thawed
from apps.validation.models import Certificate

EVENTS = ("certificate.seeded", "certificate.ended", "review.closed")


def certificate_faults(matter: Matter) -> Iterator[str]:
    """No message names a document, since that could tell which are draws."""
    entries = [(entry.event, entry.details) for entry in matter.audit_entries.filter(event__in=EVENTS)]
    certificates = Certificate.objects.filter(review__matter=matter).select_related("review")
    present = {(each.review_id, each.number): each for each in certificates}
    for event, details in entries:
        if "certificate" not in details:
            continue
        name = f"Certificate {details['certificate']} of review {details['review']}"
        if not (certificate := present.get((details["review"], details["certificate"]))):
            yield f"{name} was deleted."
        elif event == "certificate.seeded":
            if (details["first_turn"], details["sha256"]) not in {
                (s.first_turn, s.sha256) for s in certificate.seeds.all()
            }:
                yield f"{name} has a seed that does not match the audit log."
        elif seal_of(certificate, details["draws"])["digest"] != details["digest"]:
            yield f"{name} has draws that do not match the audit log."
    for certificate in present.values():
        name = f"Certificate {certificate.number} of review {certificate.review_id}"
        if fault := _draw_fault(certificate):
            yield f"{name} {fault}."
    for review in matter.reviews.all():
        audited = [details for event, details in entries if event == "review.closed" and details["review"] == review.pk]
        for closing in review.closings.all():
            kept = vars(thawed(closing.figures))
            sealed = {name: kept[name] for name in ("ledger_position", "found", "read", "most_relevant", "bound")}
            if not any(sealed.items() <= details.items() for details in audited):
                yield f"The figures with which review {review.pk} was closed do not match the audit log."


def _draw_fault(certificate: Certificate) -> str | None:
    review, turns = certificate.review, list(certificate.draws.order_by("turn").values_list("turn", flat=True))
    if turns != list(range(1, len(turns) + 1)):
        return "lacks some of its draws"
    # A reader of its own, since what a process remembers is not to be trusted here.
    reader = Reader(review, certificate.pk, certificate.request_version, review.vouchings.count())
    with reader.at(counters_of(review)[0]) as evidence:
        seeds = list(certificate.seeds.values_list("first_turn", "secret"))
        fault = evidence.first_false_draw(stored_set(certificate.scope_id), seeds)
    return f"has a draw, number {fault[0]:,}, that {fault[1]}" if fault else None
