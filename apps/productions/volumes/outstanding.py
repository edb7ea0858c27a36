"""The responsive documents that the other side neither has nor will find in the privilege log."""

from collections.abc import Iterator
from typing import Any

from django.http import HttpResponseBase
from pyroaring import BitMap

from apps.coding.blindness import blind_to
from apps.documents.numbers import numbers_for_review
from apps.documents.spreadsheets import check_format, table_response
from apps.matters.access import Access
from apps.matters.models import Matter
from apps.matters.writes import writing
from apps.productions.checks.kin import rows_of
from apps.productions.privilege.log import logged_claims
from apps.productions.privilege.responsive import responsive
from apps.productions.volumes.records import STANDING, standing_forms

REASONS = {
    "unplanned": "In no volume",
    "redact": "Logged as privileged in part, but the rest of it is in no volume",
    "pending": "In a volume that is not final yet",
}


def outstanding(matter: Matter) -> dict[str, BitMap]:
    """By reason. A slip sheet, or pages since replaced by one, is not a production of the document."""
    logged = logged_claims(matter)
    owed = (responsive(matter) & numbers_for_review(matter)) - standing_forms(matter).disclosed - logged.withhold
    pending = owed & standing_forms(matter, STANDING).disclosed
    return {"unplanned": owed - pending - logged.redact, "redact": (owed - pending) & logged.redact, "pending": pending}


def outstanding_for(access: Access) -> dict[str, BitMap]:
    blind = blind_to(access.matter, access.user)
    return {reason: numbers - blind for reason, numbers in outstanding(access.matter).items()}


def download_outstanding(access: Access, format: str) -> HttpResponseBase:
    check_format(format)
    parts = outstanding_for(access)
    with writing(access.matter, access.user) as write:
        write.audit("outstanding.downloaded", count=sum(map(len, parts.values())), format=format)
    return table_response(f"{access.matter.slug}-outstanding", _rows(access.matter, parts), format)


def _rows(matter: Matter, parts: dict[str, BitMap]) -> Iterator[list[Any]]:
    yield ["Id", "Subject or name", "From", "Type", "Why it is outstanding"]
    for reason, numbers in parts.items():
        for _, identifier, subject, name, *rest in rows_of(
            matter, numbers, "identifier", "subject", "name", "sender", "kind"
        ):
            yield [identifier, subject or name, *rest, REASONS[reason]]
