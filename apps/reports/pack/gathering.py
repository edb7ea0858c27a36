"""Filling a pack's tables from a matter."""

from collections.abc import Collection
from importlib.metadata import PackageNotFoundError, version

from django.utils import timezone

from apps.documents.models import Copy, Document
from apps.ingest.core.limits import Reason
from apps.ingest.exceptions import Selection
from apps.matters.models import Matter
from apps.reports.core.pack import tables
from apps.reports.core.pack.funnel import SET_ASIDE
from apps.reports.core.pack.material import WorkProduct
from apps.reports.core.pack.tables import COLLECTION, EXCEPTIONS, OTHER_REVIEWS, WITHDRAWN
from apps.reports.pack.certificates import add_certificates
from apps.reports.pack.decisions import add_decisions
from apps.reports.pack.draft import Draft
from apps.reports.pack.packs import disclosable
from apps.reports.pack.production import add_production
from apps.reports.pack.reviews import add_model_terms, add_protocol, add_review
from apps.reports.pack.samples import add_audits, add_samples, add_second_reviews
from apps.reports.pack.snapshot import snapshot

LOAD_COUNTS = {
    "files": "files",
    "readable": "documents",
    "unreadable": "exceptions",
    "system files": "set_aside",
    "duplicates": "duplicates",
    "loaded before": "already_loaded",
    "overlay rows": "updated",
    "rejected": "rejected",
    "attachments": "attachments",
}


def gather(matter: Matter, *, included: Collection[str], left_out: Collection[int]) -> tables.Pack:
    """`left_out` has the places of reviews, from 1. Reviews of one field share their decisions, and so go together."""
    with snapshot():
        draft = Draft(matter, included)
        hidden = {review.field_id for place, review in enumerate(draft.reviews, 1) if place in left_out}
        covered = [review for review in disclosable(matter) if review.field_id not in hidden]
        fields = list(dict.fromkeys(review.field_id for review in covered))
        _add_collection(draft)
        for review in covered:
            for add in (add_protocol, add_samples, add_audits, add_second_reviews):
                add(draft, review)
        add_decisions(draft, fields)
        for review in covered:
            add_review(draft, review, fields.index(review.field_id) + 1)
            add_certificates(draft, review)
        if others := [review for review in draft.reviews if review not in covered]:
            begun = {"certificates": "certificates", "samples": "samples", "audits": "blind_audits"}
            counts = {name: sum(getattr(each, rows).count() for each in others) for name, rows in begun.items()}
            draft.count(OTHER_REVIEWS, {"reviews": len(others), **counts})
        add_production(draft, hidden)
    for review in covered if WorkProduct.MODEL_TERMS in included else ():
        add_model_terms(draft, review)  # From files, which no snapshot holds still.
    return draft.pack


def _add_collection(draft: Draft) -> None:
    matter, counters = draft.matter, draft.counters
    record = tables.Matter(
        name=matter.name,
        synthetic=matter.synthetic,
        made_on=draft.day(timezone.now()),
        time_zone=matter.time_zone,
        software=_software(),
        documents=counters.documents,
        ledger_position=counters.ledger,
        audit_position=counters.audit,
        audit_hash=counters.audit_hash,
        included=" ".join(kind for kind in WorkProduct if kind in draft.included),
    )
    draft.pack.matter.append(record)
    for place, load in enumerate(matter.loads.order_by("pk"), 1):
        draft.count(f"load {place}", {name: getattr(load, column) for name, column in LOAD_COUNTS.items()})
    documents = Document.objects.of(matter)
    copies = Copy.objects.filter(document__matter=matter).exclude(custodian="")
    draft.count(COLLECTION, {"custodians": copies.values("custodian").distinct().count()})
    out = documents.exclude(state="").values_list("number", flat=True)
    states = {WITHDRAWN: Document.State.WITHDRAWN, SET_ASIDE: Document.State.SET_ASIDE}
    draft.group(COLLECTION, {name: out.filter(state=state) for name, state in states.items()})
    # Only the reason: an exception's detail can quote a file's name or its content.
    reasons: dict[str, list[int]] = {reason: [] for reason in [*map(str, Reason), "other"]}
    for number, exception in Selection().documents(matter).values_list("number", "exception").iterator():
        reasons.get(exception.partition(": ")[0], reasons["other"]).append(number)
    draft.group(EXCEPTIONS, {reason: numbers for reason, numbers in reasons.items() if numbers})


def _software() -> str:
    try:
        return f"reviewplatform {version('reviewplatform')}"
    except PackageNotFoundError:  # A checkout that was never installed.
        return "reviewplatform"
