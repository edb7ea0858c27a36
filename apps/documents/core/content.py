"""What a document says, apart from where it is kept."""

import re
from dataclasses import dataclass, field
from datetime import datetime
from operator import attrgetter

_WORD = re.compile(r"[^\W_]")
_SURROGATE = re.compile("[\ud800-\udfff]")
_TEXTS = ("identifier", "name", "subject", "sender", "to", "cc", "bcc", "text", "exception", "bates_begin", "bates_end")
_texts_of = attrgetter(*_TEXTS)


@dataclass(slots=True)
class Content:
    kind: str
    identifier: str = ""
    name: str = ""
    subject: str = ""
    sender: str = ""
    to: str = ""
    cc: str = ""
    bcc: str = ""
    date: datetime | None = None
    # Form feeds part a PDF's pages and a spreadsheet's sheets. A sheet is its name, then rows of tab-separated cells.
    text: str = ""
    exception: str = ""
    hidden: str = ""
    page_count: int = 0
    formatted: bool = False
    bates_begin: str = ""
    bates_end: str = ""
    set_aside: bool = False
    metadata: dict[str, str] = field(default_factory=dict)

    @property
    def rankable(self) -> bool:
        if self.exception or self.set_aside:
            return False
        return bool(_WORD.search(self.subject) or _WORD.search(self.text))

    def make_storable(self) -> None:
        whole = "".join(_texts_of(self))
        if storable(whole) != whole:
            for name in _TEXTS:
                setattr(self, name, storable(getattr(self, name)))
        self.metadata = {storable(name): storable(value) for name, value in self.metadata.items()}


def storable(text: str) -> str:
    """PostgreSQL refuses NUL, and UTF-8 has no lone surrogates. A space for NUL keeps the words around it apart."""
    text = text.replace("\0", " ")
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)
