"""Entries as one reader may see them, each as a sentence with links."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any, NamedTuple
from urllib.parse import urlencode

from django.urls import reverse
from django.utils.text import Truncator
from more_itertools import chunked

from apps.coding.blindness import blind_to
from apps.coding.fields import value_in_words
from apps.coding.models import Decision
from apps.documents.bulk import rows_having
from apps.documents.models import Document, document_key
from apps.documents.numbers import numbers_withdrawn
from apps.matters.access import Access
from apps.matters.audit import NUMBERED, as_shown, identifier_in, numbers_in
from apps.matters.core.rounding import counted
from apps.matters.models import AuditEntry, User
from apps.modeling.reviews import reviews_open_to
from apps.productions.clawback.masking import WRITTEN
from apps.queues.models import Question
from apps.validation.models import Sample
from apps.workspace.auditlog.wording import KINDS, SHOWN, kind_of, template_of

NAMED = 3
LONGEST = 200
WITHDRAWN, BLIND = "(withdrawn)", "blind"
# All that is shown to one who has blind work. A query with its count, or a note, could give a decision away.
HARMLESS = {"document", "review", "what", "user", "role", "job", "load", "format", "command", "account", "machine"}
HARMLESS |= {"happened_at", "first", "ledger", "version", "volume", "release", "clawback", "time_zone", "table"}
HARMLESS |= {"action", "question", "sample", "audit", "report", "pack", "sequestration"}
# How each numbered thing is called, its page, and whether that page takes the number.
THINGS = {
    "release": ("release", "release", True),
    "clawback": ("clawback", "clawback", True),
    "sequestration": ("sequestration", "sequestration", True),
    "pack": ("disclosure pack", "packs", False),
}
# These have keys, which mean nothing to a reader. What each is called if it has no name, and the page that lists it.
KEYED = {
    "load": ("a load", "loads"),
    "report": ("a term report", "term-reports"),
    "action": ("a bulk action", "bulk-actions"),
    "question": ("a question", "questions"),
    "sample": ("a sample", ""),
    "study": ("a study", ""),
}
QUOTED = {"query", "text", "reason", "why", "description", "name", "title", "note", "file"}


class Part(NamedTuple):
    text: str
    link: str = ""


@dataclass(frozen=True)
class Line:
    position: int
    at: datetime
    actor: str
    event: str
    details: dict[str, Any]
    parts: list[Part]
    hash: str | None  # None where something is withheld, as a guess at it could be checked against the hash.
    is_blind_answer: bool

    @property
    def kind(self) -> str:
        return kind_of(self.event)

    @property
    def kind_name(self) -> str:
        return KINDS[self.kind]

    @property
    def facts(self) -> list[tuple[str, str]]:
        return [(name, _cut(str(value))) for name, value in self.details.items()]

    @property
    def sentence(self) -> str:
        return "".join(part.text for part in self.parts)


class Reader:
    def __init__(self, access: Access, focus: int | None = None) -> None:
        """`focus` is the number of the one document that is being asked about."""
        self.access, self.matter, self.focus = access, access.matter, focus
        self.blind = blind_to(access.matter, access.user)

    def lines(self, entries: Iterable[AuditEntry], batch: int) -> Iterator[Line]:
        """Leaves out each entry that is about nothing but documents which the reader has to code blind."""
        for some in chunked(entries, batch):
            yield from _Batch(self, some).lines()

    def url(self, name: str, *arguments: Any) -> str:
        return (
            reverse(name, args=[self.matter.slug, *arguments]) if self.access.supervises or name == "document" else ""
        )

    @cached_property
    def reviews(self) -> dict[int, str]:
        return dict(reviews_open_to(self.access).values_list("pk", "name"))

    @cached_property
    def fields(self) -> dict[int, str]:
        return dict(self.matter.fields.values_list("pk", "name"))

    @cached_property
    def volumes(self) -> dict[str, int]:
        return dict(self.matter.volumes.order_by("pk").values_list("name", "pk"))

    @cached_property
    def names(self) -> dict[tuple[str, int], Part]:
        """Of things in KEYED. A name that someone typed is kept from those who may not be shown typed words."""
        if not self.access.supervises:
            return {}
        names = {}
        for pk, title in self.matter.loads.values_list("pk", "job__title"):
            names["load", pk] = Part(f"the load “{_cut(title)}”", self.url("load", pk))
        for pk, name in self.matter.term_reports.values_list("pk", "name"):
            names["report", pk] = Part(
                KEYED["report"][0] if self.blind else f"the term report “{_cut(name)}”", self.url("term-report", pk)
            )
        for pk, review, kind, number in Sample.objects.filter(review__matter=self.matter).values_list(
            "pk", "review", "kind", "number"
        ):
            names["sample", pk] = Part(f"{Sample.Kind(kind).label.lower()} {number}", self.url("sample", review, pk))
        return names

    @cached_property
    def withdrawn(self) -> set[int]:
        return set(numbers_withdrawn(self.matter))

    @cached_property
    def last_withdrawal(self) -> int:
        entries = self.matter.audit_entries.filter(event="documents.withdrawn")
        return max(entries.values_list("position", flat=True), default=0)


class _Batch:
    """Some entries, with all that their sentences name looked up together."""

    def __init__(self, reader: Reader, entries: Sequence[AuditEntry]) -> None:
        self.reader, matter = reader, reader.matter
        stored = [entry.details_json for entry in entries]
        self.entries = [
            (entry, entry.details, was) for entry, was in zip(as_shown(matter, entries), stored, strict=True)
        ]
        identifiers = {entry.document for entry in entries if entry.document}
        self.numbers = dict(rows_having(Document.objects.filter(matter=matter), "identifier", identifiers, "number"))
        self.named = {entry.position: numbers_in(entry.event, details) for entry, details, _ in self.entries}
        keys = {document_key(matter.pk, n) for numbers in self.named.values() for n in self._listed(numbers)[:NAMED]}
        self.identifiers = {
            row[1]: row[2] for row in rows_having(Document.objects.all(), "pk", keys, "number", "identifier")
        }
        self.people = dict(rows_having(User.objects.all(), "username", {entry.actor for entry in entries}, "name"))
        asked = {details["question"] for _, details, _ in self.entries if "question" in details}
        self.questions = dict(rows_having(Question.objects.all(), "pk", asked, "number"))
        spans = [self._span(entry.event, details) for entry, details, _ in self.entries]
        found = rows_having(matter.decisions.all(), "position", set().union(*spans), "field", "value", "purpose")
        self.decisions = {position: rest for position, *rest in found}

    def lines(self) -> Iterator[Line]:
        reader = self.reader
        for entry, said, stored in self.entries:
            identifier, named = identifier_in(said), self.named[entry.position]
            number, numbers = self.numbers.get(identifier), self._listed(named)
            if entry.event == "documents.added":
                numbers = named = []
            if (number is not None and number in reader.blind) or (named and not numbers):
                continue
            is_gone = bool(identifier and (number is None or self._had_id_before(entry, number)))
            is_gone = is_gone or not reader.withdrawn.isdisjoint(named)
            if "question" in said:  # An answer names no document, and a question may have gone with its own.
                about = self.questions.get(said["question"])
                is_gone = is_gone or about is None or about in reader.withdrawn
            details = dict(said)
            if is_gone and entry.details_json == stored:
                details |= {name: WITHDRAWN for name in WRITTEN if name in details}
            if reader.blind or not reader.access.supervises:
                kept = HARMLESS | ({"count"} if entry.event == "documents.added" else set())
                details = {name: value for name, value in details.items() if name in kept}
            known = {**details, **({"numbers": numbers} if numbers else {})}
            coding = None if is_gone else self._coding(entry.event, details)
            parts = [Part(self.people.get(entry.actor) or entry.actor or "The system"), Part(" ")]
            parts += self._worded(template_of(entry.event), known, None if is_gone else number, coding)
            if not parts[-1].text.endswith((".”", "?”", "!”")):
                parts.append(Part("."))
            digest = entry.hash if details == said and entry.details_json == stored else None
            shown = {name: value for name, value in details.items() if name != "marks" or "ledger" not in details}
            at = datetime.fromisoformat(said["happened_at"]) if "happened_at" in said else entry.at
            yield Line(entry.position, at, entry.actor, entry.event, shown, parts, digest, coding == BLIND)

    def _had_id_before(self, entry: AuditEntry, number: int) -> bool:
        """Whether the entry is about a withdrawn document, whose id a later one has taken."""
        if entry.position > self.reader.last_withdrawal:
            return False
        loads = self.reader.matter.audit_entries.filter(event="documents.added", position__lt=entry.position)
        latest = loads.order_by("-position").first()
        return not latest or number >= latest.details.get("first", 0) + latest.details.get("count", 0)

    def _listed(self, numbers: list[int]) -> list[int]:
        """Those that the reader may be told of, with the one that was asked about first."""
        blind, focus = self.reader.blind, self.reader.focus
        if not self.reader.access.supervises:
            return [number for number in numbers if number == focus]
        numbers = [number for number in numbers if number not in blind] if blind else numbers
        return [focus, *(n for n in numbers if n != focus)] if focus is not None and focus in numbers else numbers

    def _span(self, event: str, details: dict[str, Any]) -> range:
        """The decisions whose values an entry's sentence gives: all, if they are on one document."""
        if not event.startswith("decisions.") or "ledger" not in details:
            return range(0)
        if "document" in details or len(details.get(NUMBERED[0], ())) == 1:
            return range(details["ledger"][0], details["ledger"][1] + 1)
        return range(0)

    def _coding(self, event: str, details: dict[str, Any]) -> str | None:
        made = [self.decisions[position] for position in self._span(event, details) if position in self.decisions]
        if not made and self.reader.focus is not None and event in ("decisions.bulk_coded", "decisions.imported"):
            own = Decision.objects.filter(field__in=list(self.reader.fields), number=self.reader.focus)
            rows = own.order_by("position").values_list("position", "field", "value", "purpose")
            made = [rest for position, *rest in rows if details["ledger"][0] <= position <= details["ledger"][1]]
        if any(purpose == Decision.Purpose.BLIND for *_, purpose in made):
            return BLIND  # Such answers are shown by their own pages, when the time has come.
        values = (f"{self.reader.fields.get(pk)}: {_cut(value_in_words(value)) or 'cleared'}" for pk, value, _ in made)
        return f"({'; '.join(values)})" if made else None

    def _worded(self, template: str, known: dict[str, Any], number: int | None, coding: str | None) -> list[Part]:
        parts: list[Part] = []
        for place, stretch in enumerate(re.split(r"\[(.*?)\]", template)):
            pieces = [
                self._filled(piece, known, number, coding) if index % 2 else [Part(piece)]
                for index, piece in enumerate(re.split(r"\{(\w+)\}", stretch))
            ]
            if all(pieces) or not place % 2:
                parts += [part for piece in pieces for part in piece or [Part("…")] if part.text]
        return parts

    def _filled(self, name: str, known: dict[str, Any], number: int | None, coding: str | None) -> list[Part]:
        """Empty if the entry does not say, or the reader may not be told."""
        url, value = self.reader.url, known.get(name)
        match name:
            case "coding":
                return [Part(coding)] if coding else []
            case "documents":
                return self._filled("document" if "document" in known else "numbers", known, number, coding)
            case "added":
                count, first = known.get("count", 0), known.get("first", 0)
                if self.reader.focus is not None:
                    return [Part("this document" + f" and {count - 1:,} more" * (count > 1))]
                return [Part(counted(count, "document"), url("document", first))]
            case _ if value is None or value in ("", []):
                return []
            case "document":
                return [Part(str(value), "" if number is None else url("document", number))]
            case "numbers":
                return self._documents(value)
            case "what":
                return [Part(SHOWN.get(value, ""))]
            case "review" if value in self.reader.reviews:
                return [Part("the review "), Part(self.reader.reviews[value], url("dashboard", value))]
            case "volume":
                pk = self.reader.volumes.get(value)
                return [Part("volume "), Part(str(value), url("volume", pk) if pk else "")]
            case "audit" if "review" in known:
                return [Part(f"blind audit {value}", url("blind-audit", known["review"], value))]
            case "query" if page := url("search"):
                return [Part(f"“{_cut(value)}”", f"{page}?{urlencode({'q': value})}" if len(value) < 1500 else "")]
            case _ if name in KEYED and isinstance(value, int):
                words, listing = KEYED[name]
                return [self.reader.names.get((name, value)) or Part(words, listing and url(listing))]
            case _ if name in THINGS and isinstance(value, int):
                word, page, numbered = THINGS[name]
                return [Part(f"{word} {value}", url(page, *[value] * numbered))]
        if name in QUOTED:
            return [Part(f"“{_cut(str(value))}”")]
        if isinstance(value, int) and name in ("count", "size", "files"):
            return [Part(f"{value:,}")]
        with suppress(TypeError):
            value = ", ".join(value) if isinstance(value, list) else value
        return [Part(_cut(str(value)))]

    def _documents(self, numbers: list[int]) -> list[Part]:
        parts: list[Part] = []
        for place, number in enumerate(numbers[:NAMED], 1):
            if place > 1:
                parts.append(Part(" and " if place == len(numbers) else ", "))
            if number in self.reader.withdrawn or number not in self.identifiers:
                parts.append(Part(f"withdrawn document number {number}"))
            else:
                parts.append(Part(self.identifiers[number], self.reader.url("document", number)))
        return [*parts, Part(f" and {len(numbers) - NAMED:,} more")] if len(numbers) > NAMED else parts


def _cut(text: str) -> str:
    return Truncator(" ".join(text[: 2 * LONGEST].split())).chars(LONGEST)
