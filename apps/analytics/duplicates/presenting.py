"""Duplicates as the pages and the API show them to one person."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import chain, islice
from math import floor
from typing import Any

from django.db.models.functions import Substr
from django.utils import timezone

from apps.analytics.core import differences, minhash
from apps.analytics.core.passages import shared_passages
from apps.analytics.duplicates.envelopes import envelopes
from apps.analytics.duplicates.finding import duplicates_of
from apps.coding.blindness import blind_to
from apps.coding.decisions import values_in_force
from apps.documents.families import SHOWN
from apps.documents.models import Document, Text
from apps.documents.numbers import documents_numbered
from apps.documents.reach import within_reach
from apps.matters.access import Access
from apps.matters.models import Matter

TEXTS_TRIED = 200
UNLIKE = 0.5  # Below this likeness, what two texts share says more than how they differ.


@dataclass(frozen=True)
class Twin:
    document: Document
    textual: bool
    likeness: float
    unlike: list[str]
    values: dict[str, Any] | None  # None if withheld.

    @property
    def percent(self) -> int:
        return percent(self.likeness)


@dataclass(frozen=True)
class Twins:
    shown: list[Twin]
    textual: int
    near: int
    more: bool
    unchecked: int


def twins_of(access: Access, document: Document, each: int, most: int | None = TEXTS_TRIED) -> Twins:
    """Up to `each` textual duplicates and as many near ones. Their coding would give away a blind document's."""
    matter, blind = access.matter, blind_to(access.matter, access.user)
    found = duplicates_of(matter, document.number, most=most)
    reached = within_reach(access, found.documents)
    near = {number: likeness for number, likeness in found.near.items() if number in reached}
    found = replace(found, textual=found.textual & reached, near=near, more=found.more and not access.is_confined)
    numbers = list(chain(islice(found.textual, each), islice(found.near, each)))
    around = dict(envelopes(matter, [document.number, *numbers])) if numbers else {}
    values = values_in_force(matter, numbers) if numbers else {}
    shown = [
        Twin(
            document=other,
            textual=other.number in found.textual,
            likeness=found.near.get(other.number, 1.0),
            unlike=around[other.number].unlike(around[document.number]),
            values=None if document.number in blind or other.number in blind else values[other.number],
        )
        for other in documents_numbered(matter, numbers)
    ]
    return Twins(shown, len(found.textual), len(found.near), found.more, len(found.unchecked))


def groups_named(matter: Matter, rows: Iterable[Any]) -> list[dict[str, Any]]:
    """Some rows of `largest_groups`."""
    sizes = {int(head): int(size) for head, size in rows}
    return [{"document": head, "size": sizes[head.number]} for head in documents_numbered(matter, list(sizes))]


def comparison(left: Document, right: Document) -> dict[str, Any]:
    texts = dict(
        Text.objects.filter(pk__in=[left.pk, right.pk]).values_list("pk", Substr("content", 1, minhash.LONGEST))
    )
    one, other = texts.get(left.pk, ""), texts.get(right.pk, "")
    words = [minhash.wording_of("", text).words for text in (one, other)]
    alike = minhash.likeness(*map(minhash.as_set, minhash.shingles_of(words))) if all(words) else None
    facts = zip(_facts(left).items(), _facts(right).values(), strict=True)
    return {
        "likeness": alike,
        "shared": shared_passages(one, other) if alike is not None and alike < UNLIKE else [],
        "difference": differences.difference(one, other),
        "facts": [{"name": name, "left": ours, "right": theirs} for (name, ours), theirs in facts if ours or theirs],
    }


def percent(likeness: float) -> int:
    """Rounded down, so that texts which differ do not show as 100%."""
    return floor(likeness * 100 + 1e-9)


def _facts(document: Document) -> dict[str, str]:
    attached = document.children.filter(state=Document.State.LIVE).order_by("pk")[:SHOWN]
    return {
        "Subject": document.subject,
        "Name": document.name if document.is_file else "",
        "From": document.sender,
        "To": document.to,
        "Cc": document.cc,
        "Bcc": document.bcc,
        "Date": f"{timezone.localtime(document.date):%Y-%m-%d %H:%M:%S %Z}" if document.date else "",
        "Attachments": "; ".join(f"{each.title} ({each.sha256[:8] or each})" for each in attached),
        "Attached to": str(document.parent or ""),
    }
