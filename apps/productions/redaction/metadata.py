"""What of a redacted document's metadata may go out: what a supervisor has cleared, less the words redacted."""

import hashlib
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

from apps.documents.models import Document
from apps.productions.core.columns import HEADER
from apps.productions.core.redaction.echoes import Secrets, words_of
from apps.productions.models import Markup

FREE_TEXT = {"subject": "Subject", "name": "File name", "sender": "From", "to": "To", "cc": "Cc", "bcc": "Bcc"}


class Entry(NamedTuple):
    key: str
    label: str
    value: str
    masked: str
    cleared: bool
    needs_clearing: bool

    @property
    def outgoing(self) -> str:
        return self.masked if self.cleared or not self.needs_clearing else ""


def entries_of(document: Document, markup: Markup) -> list[Entry]:
    secrets = Secrets(markup.passages, markup.released)

    def entry(key: str, label: str, value: str, *, needs_clearing: bool = True) -> Entry:
        masked = value if key == "date" else secrets.masked(value)
        return Entry(key, label, value, masked, markup.cleared.get(key) == digest_of(value), needs_clearing)

    entries = [entry(key, label, getattr(document, key)) for key, label in FREE_TEXT.items()]
    if document.date:
        doubtful = _names_the_day(markup.passages, document.date)
        entries.append(entry("date", "Date", document.date.astimezone(UTC).isoformat(), needs_clearing=doubtful))
    custodians = dict.fromkeys(document.copies.exclude(custodian="").order_by("pk").values_list("custodian", flat=True))
    entries.append(entry("custodians", "Custodians", "; ".join(custodians), needs_clearing=False))
    entries += [entry(HEADER + name, name, str(value)) for name, value in document.metadata.items()]
    return [each for each in entries if each.value]


def outgoing_metadata(document: Document, markup: Markup) -> dict[str, str]:
    return {entry.key: entry.outgoing for entry in entries_of(document, markup) if entry.outgoing}


def digest_of(value: str) -> str:
    """A clearing is of one value, and lapses if that changes."""
    return hashlib.sha256(value.encode()).hexdigest()[:32]


def _names_the_day(passages: Iterable[str], date: datetime) -> bool:
    """Whether a passage has the document's day and month, or its time to the second, in any zone."""
    days = [date + timedelta(days=shift) for shift in (-1, 0, 1)] if 1 < date.year < 9999 else [date]
    for passage in passages:
        if f":{date:%M:%S}" in passage:
            return True
        words = {word.lstrip("0") for word in words_of(passage)}
        for day in days:
            if str(day.day) in words and words & {str(day.month), f"{day:%B}".lower(), f"{day:%b}".lower()}:
                return True
    return False
