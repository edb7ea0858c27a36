"""The privilege log's lines, drafted from metadata. A document's own words enter only as an approved subject."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from zoneinfo import ZoneInfo

from pyroaring import BitMap

from apps.analytics.core.parties import parties_of, shown
from apps.analytics.people.building import ORIGINALS
from apps.coding.decisions import codings_of
from apps.coding.fields import value_in_words
from apps.documents.models import NUMBER_MASK, Document
from apps.documents.numbers import documents_numbered
from apps.matters.models import Matter
from apps.productions.core.log_wording import draft_description, type_of
from apps.productions.core.screen_entries import Kind
from apps.productions.models import PrivilegeLogEntry, Redaction
from apps.productions.privilege.claims import Claims, privilege_fields
from apps.productions.privilege.lists import STYLES, entries_of, terms_of
from apps.productions.redaction.state import hidden_passages, secrets_of
from apps.productions.volumes.records import WRITTEN, bates_of
from apps.search.core.marking import Marker
from apps.search.core.words import composed, spaced

ATTORNEY, AT_FIRM = "*", "†"
LEGEND = {ATTORNEY: "An attorney, or a member of an attorney's staff", AT_FIRM: "A person at a law firm"}
REDACTED = "[redacted]"


@dataclass(frozen=True)
class Line:
    document: Document
    log_id: str  # Empty until it is first exported.
    bates: str
    attached_to: str
    date: datetime | None
    author: str
    to: str
    cc: str
    bcc: str
    type: str
    withheld: bool
    basis: str
    description: str
    is_draft: bool
    subject: str  # Only if this very text was approved.
    own_subject: str  # What could be approved.

    @property
    def treatment(self) -> str:
        return "Withheld" if self.withheld else "Redacted"


def subjects_of(matter: Matter, documents: Sequence[Document]) -> dict[int, str]:
    """By number, each subject or file name less its document's redacted words, as a load file would have it."""
    subjects = {each.number: (each.is_file and each.name) or each.subject for each in documents}
    return subjects | {number: each.masked(subjects[number]) for number, each in secrets_of(matter, subjects).items()}


def log_id(serial: int | None) -> str:
    return f"PRIV{serial:06}" if serial else ""


class Drafter:
    """For one page or export."""

    def __init__(self, matter: Matter, claims: Claims) -> None:
        self.matter, self.claims, self.basis = matter, claims, privilege_fields(matter).basis
        self.zone, self.mark = ZoneInfo(matter.time_zone), _marks_for(matter)

    def lines(self, numbers: Sequence[int]) -> list[Line]:
        """Of a few hundred at most."""
        matter, documents = self.matter, documents_numbered(self.matter, numbers)
        related = list({*numbers, *(each.parent_id & NUMBER_MASK for each in documents if each.parent_id)})
        entries = {entry.number: entry for entry in matter.log_entries.filter(number__in=related)}
        ranges = {n: "; ".join(map(str, each)) for n, each in bates_of(matter, related, WRITTEN).items()}
        bases, passages = self.bases(numbers), hidden_passages(matter, BitMap(numbers) & self.claims.redact)
        lines, blank, subjects = [], PrivilegeLogEntry(), subjects_of(matter, documents)
        for document in documents:
            number, parent = document.number, document.parent_id and document.parent_id & NUMBER_MASK
            entry, withheld = entries.get(number, blank), number in self.claims.withhold
            author, to, cc, bcc = self.people(document, passages.get(number, []))
            attached_to = ""
            if parent is not None:
                is_logged = parent in self.claims.withhold or parent in self.claims.redact
                attached_to = ranges.get(parent) or log_id(entries.get(parent, blank).serial if is_logged else None)
            draft = draft_description(
                document.kind,
                bases.get(number, []),
                attached=parent is not None,
                redacted=not withheld,
                from_counsel=_has_counsel(author),
                to_counsel=_has_counsel(to),  # A copy to counsel does not make it a message to counsel.
            )
            line = Line(
                document=document,
                log_id=log_id(entry.serial),
                bates=ranges.get(number, ""),
                attached_to=attached_to,
                date=document.date and document.date.astimezone(self.zone),
                author=author,
                to=to,
                cc=cc,
                bcc=bcc,
                type=type_of(document.kind),
                withheld=withheld,
                basis="; ".join(bases.get(number, [])),
                description=entry.description or draft,
                is_draft=not entry.description,
                subject=entry.subject if entry.subject == subjects[number] else "",
                own_subject=subjects[number],
            )
            lines.append(line)
        return lines

    def bases(self, numbers: Sequence[int]) -> dict[int, list[str]]:
        """As coded or, failing that, the reasons of its redactions for privilege."""
        drawn = Redaction.objects.filter(
            markup__matter=self.matter, markup__number__in=numbers, privileged=True, removed=None
        )
        bases: dict[int, list[str]] = {}
        for number, reason in sorted(set(drawn.values_list("markup__number", "reason"))):
            bases.setdefault(number, []).append(reason)
        return bases | {
            each.number: value_in_words(each.value).split("; ") for each in codings_of([self.basis], numbers)
        }

    def people(self, document: Document, passages: list[str]) -> list[str]:
        """From, To, Cc and Bcc. A name or address that is under one of its redactions stays out of the log too."""
        hidden = [f" {_words(passage)} " for passage in passages]
        fields = []
        for header, original in zip((document.sender, document.to, document.cc, document.bcc), ORIGINALS, strict=True):
            people = []
            for party in parties_of(header, document.metadata.get(original, "")):
                address = party.address if "@" in party.address or not party.name else ""
                said = [re.sub(f"[{ATTORNEY}{AT_FIRM}]", "", text) for text in (shown(party.name), address) if text]
                is_hidden = any(
                    f" {_words(text)} " in passage for text in (party.name, *said) if text for passage in hidden
                )
                written = REDACTED if is_hidden else f"{said[0]} <{said[1]}>" if said[1:] else said[0]
                people.append(written + self.mark(f"{party.name} {party.address}"))
            fields.append("; ".join(dict.fromkeys(people)))
        if document.bcc == document.cc:  # Some converters copy the one into the other.
            fields[3] = ""
        return fields


def _marks_for(matter: Matter) -> Callable[[str], str]:
    """By the screen's own matching."""
    entries = [entry for entry in entries_of(matter.privilege_screens.last()) if entry.kind != Kind.TERM]
    marker = Marker([term for entry in entries for term in terms_of(entry)])

    @cache
    def mark(person: str) -> str:
        styles = {hit.term.style for hit in marker.hits(["from"], [composed(person)])[0]}
        return ATTORNEY if STYLES[Kind.ATTORNEY] in styles else AT_FIRM if styles else ""

    return mark


def _has_counsel(people: str) -> bool:
    return ATTORNEY in people or AT_FIRM in people


def _words(text: str) -> str:
    return " ".join(spaced(text).decode().split())
