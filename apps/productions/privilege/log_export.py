"""The privilege log as it is served on the other side. Its columns are an allow-list."""

from collections.abc import Iterator
from typing import Any

from django.db.models import Max
from django.http import HttpResponseBase
from pyroaring import AbstractBitMap, BitMap

from apps.coding.blindness import blind_to
from apps.documents.sets import store_set
from apps.documents.spreadsheets import Rows, check_format, table_response
from apps.matters.access import Access
from apps.matters.errors import Conflict, Refusal
from apps.matters.models import Matter, User
from apps.matters.writes import writing
from apps.productions.privilege.claims import Claims
from apps.productions.privilege.log import logged_claims
from apps.productions.privilege.log_editing import chunks, store
from apps.productions.privilege.log_lines import LEGEND, Drafter
from apps.search.searching import Searcher

COLUMNS = {
    "Log ID": "log_id",
    "Bates range": "bates",
    "Attached to": "attached_to",
    "Date": "date",
    "Author": "author",
    "To": "to",
    "Cc": "cc",
    "Bcc": "bcc",
    "Type": "type",
    "Treatment": "treatment",
    "Basis": "basis",
    "Description": "description",
    "Subject or file name": "subject",
}


def found_in_log(access: Access, claims: Claims, query: str) -> BitMap:
    """Without what the person has to code blind."""
    numbers = claims.any - blind_to(access.matter, access.user)
    if not query.strip():
        return numbers
    return numbers & Searcher(access.matter, supervises=True, reader=access.user).search(query).documents


def refuse_if_partly_hidden(access: Access, numbers: AbstractBitMap) -> None:
    if numbers & blind_to(access.matter, access.user):
        raise Conflict("You have some of these documents to code blind. Do that first, or ask a colleague.")


def export_log(access: Access, *, query: str = "", format: str = "xlsx") -> HttpResponseBase:
    """All of it, or the entries that a search finds."""
    check_format(format)
    claims = logged_claims(access.matter)
    refuse_if_partly_hidden(access, claims.any)
    if not (numbers := found_in_log(access, claims, query)):
        raise Refusal("The log has no such entries.")
    sheets = log_sheets(access.matter, claims, numbers, actor=access.user)
    return table_response("Privilege log", sheets, format)


def log_sheets(matter: Matter, claims: Claims, numbers: AbstractBitMap, *, actor: User | None) -> dict[str, Rows]:
    """Gives log ids to those that have none, and puts the export on record."""
    _give_ids(matter, numbers, actor)
    withheld, redacted = len(numbers & claims.withhold), len(numbers & claims.redact)
    with writing(matter, actor) as write:
        write.audit(
            "privilege_log.exported", documents=store_set(matter, numbers), withheld=withheld, redacted=redacted
        )
    key = [("Documents withheld", withheld), ("Documents redacted", redacted), ("Time zone", matter.time_zone)]
    return {
        "Privilege log": _rows(matter, claims, numbers),
        "Key": [("Key", ""), *key, *((f"After a name, {mark}", m) for mark, m in LEGEND.items())],
    }


def _give_ids(matter: Matter, numbers: AbstractBitMap, actor: User | None) -> None:
    given = matter.log_entries.exclude(serial=None)
    for some in chunks(numbers - BitMap(given.values_list("number", flat=True))):
        with writing(matter, actor) as write:
            if new := sorted(set(some) - set(given.filter(number__in=some).values_list("number", flat=True))):
                first = (given.aggregate(last=Max("serial"))["last"] or 0) + 1
                store(write, "serial", {number: serial for serial, number in enumerate(new, first)})
                write.audit("privilege_log.numbered", first=first, numbers=new)


def _rows(matter: Matter, claims: Claims, numbers: AbstractBitMap) -> Iterator[list[Any]]:
    drafter = Drafter(matter, claims)
    serials = matter.log_entries.exclude(serial=None).order_by("serial").values_list("number", flat=True)
    yield list(COLUMNS)
    for some in chunks(number for number in serials if number in numbers):
        yield from ([getattr(line, name) for name in COLUMNS.values()] for line in drafter.lines(some))
