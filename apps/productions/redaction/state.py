"""What the rest of a production needs to know of redactions. All of it is read from the database alone."""

from collections.abc import Iterable
from typing import Any

from django.db.models import F, QuerySet
from more_itertools import chunked
from pyroaring import BitMap

from apps.matters.models import Matter
from apps.productions.core.redaction.echoes import Secrets
from apps.productions.models import Markup, Redaction


def redacted(matter: Matter) -> BitMap:
    """The documents with a redaction in force, stale ones included."""
    return _numbers(_in_force(matter))


def redacted_for_privilege(matter: Matter) -> BitMap:
    """A box over a phone number does not answer a claim of privilege, and needs no entry in the log."""
    return _numbers(_in_force(matter).filter(privileged=True))


def unfinished(matter: Matter) -> BitMap:
    """Those with redactions that nobody has marked as finished since one was last added or removed."""
    return _numbers(_in_force(matter).filter(finished=False))


def awaiting_redaction(matter: Matter, coded: BitMap) -> BitMap:
    """Those `coded` Redact, or with a box for privilege, of which nobody can yet say which words are the secret."""
    boxed = redacted_for_privilege(matter)
    return (coded | boxed) - (boxed - unfinished(matter))


def boxed_since(matter: Matter, position: int) -> BitMap:
    """Those with a redaction for privilege, still in force, that was made after this audit position."""
    made = Redaction.objects.filter(markup__matter=matter, privileged=True, removed=None, made__gt=position)
    return BitMap(made.values_list("markup__number", flat=True))


def stale(matter: Matter) -> BitMap:
    """Those that were revised after they were redacted. No copy of one is made until someone has looked at it."""
    return _numbers(_in_force(matter).filter(document__revised__gt=F("drawn_for")))


def with_leftovers(matter: Matter) -> BitMap:
    return _numbers(_in_force(matter).filter(repeats__gt=0))


def leftovers(matter: Matter, numbers: Iterable[int]) -> dict[int, list[str]]:
    """Where words that are redacted still stand, such as "page 2", for each document that has any."""
    return {number: places for number, places in _column(matter, numbers, "leftovers").items() if places}


def hidden_passages(matter: Matter, numbers: Iterable[int]) -> dict[int, list[str]]:
    """The runs of words under the boxes, and the cells' values. A box over a picture has none."""
    return _column(matter, numbers, "passages")


def secrets_of(matter: Matter, numbers: Iterable[int]) -> dict[int, Secrets]:
    """The redacted words of each document that has any, less those that a supervisor lets stand elsewhere."""
    passages = hidden_passages(matter, numbers)
    released = _column(matter, passages, "released")
    return {number: Secrets(each, released.get(number, ())) for number, each in passages.items()}


def versions_of(matter: Matter, numbers: Iterable[int]) -> dict[int, int]:
    """An audit position that rises whenever a document's redactions or its cleared metadata change."""
    return _column(matter, numbers, "version")


def _in_force(matter: Matter) -> QuerySet[Markup]:
    return Markup.objects.filter(matter=matter, count__gt=0)


def _numbers(markups: QuerySet[Markup]) -> BitMap:
    return BitMap(markups.values_list("number", flat=True))


def _column(matter: Matter, numbers: Iterable[int], name: str) -> dict[int, Any]:
    wanted, found = BitMap(numbers), dict[int, Any]()
    for some in chunked(wanted & redacted(matter) if len(wanted) > 500 else wanted, 500):
        found.update(_in_force(matter).filter(number__in=some).values_list("number", name))
    return found
