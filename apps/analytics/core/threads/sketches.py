"""What threading keeps of each document: a few hashes, so that no text is read twice."""

import re
from array import array
from collections.abc import Iterable, Sequence
from datetime import datetime
from enum import IntEnum
from functools import lru_cache
from hashlib import blake2b
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np

from apps.analytics.core.threads.headings import base_subject, names_in, time_in
from apps.analytics.core.threads.quoting import Passage, passages_of

NAMES = 5
SENTENCES, QUOTED_SENTENCES = 16, 2
SHORTEST_SENTENCE = 25
LONG = 60  # Characters. Shorter texts, such as "Yes, thanks.", are written again and again.
TELLING = 3  # Words in a subject that two conversations are unlikely to share by chance.
MOST_REFERENCES = 20
ROWS_A_BLOCK = 5000
UNDATED = -1

# Comments and phrases may stand between identifiers (RFC 5322, 3.6.4 and 4.5.4). What is in brackets in
# "Message from Ann <ann@x> of Monday" is an address, and would tie together all replies to her.
_IDS = re.compile(r"\([^()]*\)|<([^<>]+)>(?!'s\b|\s+of\b)").findall
_BARE_IDS = re.compile(r"[^\s,;]+").findall
_ADDRESSES = re.compile(r"\b[\w.+'-]{1,64}+@[\w.-]+").findall
_STOPS = re.compile(r"[.?!] ").split


class Role(IntEnum):
    NONE = 0  # Not mail, or not in review.
    MESSAGE = 1
    ATTACHED = 2  # A message inside a family.
    UNREAD = 3  # A message whose text may not be all of it.


class Piece(IntEnum):
    """The two low bits of a piece's hash."""

    HEADING = 0
    BODY = 1
    TRAILER = 2
    ANSWERS = 3


_SAID = [("number", "i4"), ("subject", "i8"), ("body", "i8"), ("size", "i4"), ("names", "u2", NAMES), ("start", "i8")]
MESSAGE = np.dtype(
    [*_SAID, ("stop", "i8"), ("role", "i1"), ("minute", "i4"), ("reply", "?"), ("telling", "?")]
    + [(name, "i8") for name in ("id", "sender", "recipients", "identity")]
)
# `place` is which passage of its message it is; 0 stands for the parent of a reply that quotes nothing.
QUOTE = np.dtype(
    [*_SAID, ("place", "i4"), ("day", "i2", 2), ("clock", "i2"), ("sentences", "i8", QUOTED_SENTENCES), ("id", "i8")]
)
KEYED = np.dtype([("number", "i4"), ("key", "i8")])
ATTACHMENT = np.dtype([("number", "i4"), ("head", "i4"), ("key", "i8")])
TABLES = {"messages": MESSAGE, "quotes": QUOTE, "sentences": KEYED, "ties": KEYED, "attachments": ATTACHMENT}


class Mail(NamedTuple):
    number: int
    text: str
    subject: str = ""
    sender: str = ""
    to: str = ""
    copied: str = ""  # Cc and Bcc.
    date: datetime | None = None
    id: str = ""
    references: str = ""  # References, then In-Reply-To.
    role: Role = Role.MESSAGE
    printed: bool = False  # Its text may open with its own header, as a production's does.


def digest(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=8).digest(), "little", signed=True)


NO_SUBJECT = digest("")


def read(mail: Mail) -> tuple[Mail, list[Passage]]:
    passages = passages_of(mail.text)
    if mail.printed and len(passages) > 1 and not passages[0].words:
        heading = passages[1].heading
        if heading and not heading.announced:
            subject = " ".join((heading.subject or "").split())
            same_sender = not mail.sender or set(names_in(mail.sender)) & set(names_in(heading.sender))
            if same_sender and " ".join(mail.subject.split()) in ("", subject):
                copied = f"{mail.copied} {passages[1].heading_text}"
                return mail._replace(sender=mail.sender or heading.sender, subject=subject, copied=copied), passages[1:]
    return mail, passages


class Sketcher:
    """Gathers the tables. `start` is how many pieces earlier documents have."""

    def __init__(self, start: int = 0) -> None:
        self.start, self.pieces = start, array("q")
        self._rows: dict[str, list[tuple[Any, ...]]] = {name: [] for name in TABLES}
        self._blocks: dict[str, list[np.ndarray]] = {name: [] for name in TABLES}

    def add_attachment(self, number: int, head: int, content: str) -> None:
        self._rows["attachments"].append((number, head, digest(content)))

    def add(self, mail: Mail) -> None:
        mail, passages = read(mail)
        number, rows, first = mail.number, self._rows, len(self.pieces)
        subject, base, is_reply = _subject(mail.subject)
        references = [*map(digest, _ids(mail.references)[-MOST_REFERENCES:])]
        rows["ties"] += [(number, key) for key in references]
        text, body, start = self._add_pieces(passages[0])
        rows["sentences"] += [(number, key) for key in _sentences(subject, text, SENTENCES)]
        for place, passage in enumerate(passages[1:], 1):
            self._add_quote(number, place, passage, subject, references[-1] if references and place == 1 else 0)
        if is_reply and base and len(passages) == 1 and not references and mail.to:
            answered = _person(_people(mail.to)[0])
            rows["quotes"].append((number, subject, answered, 0, _names(""), 0, 0, (-1, -1), -1, (0, 0), 0))
        recipients = 0
        for person in _people(f"{mail.to};{mail.copied}"[:1000]) if mail.to else ():
            recipients |= 1 << _person(person) % 63
        whole = f"{mail.subject}\0{mail.sender}\0{mail.to}\0{mail.copied}\0{mail.date}\0{self.pieces[first:].tolist()}"
        own_id = digest(ids[0]) if (ids := _ids(mail.id)) else 0
        said = (number, subject, body, len(text), _names(mail.sender), start, self.start + len(self.pieces))
        role = Role.UNREAD if mail.role == Role.MESSAGE and not mail.text.strip() else mail.role
        title = (is_reply, base.count(" ") >= TELLING - 1 and not references)
        people = (_person(_people(mail.sender)[0]), recipients)
        rows["messages"].append((*said, role, _minute(mail.date), *title, own_id, *people, digest(whole)))
        if len(rows["messages"]) >= ROWS_A_BLOCK:
            self._pack()

    def tables(self) -> dict[str, np.ndarray]:
        self._pack()
        tables = {name: np.concatenate(self._blocks.pop(name)) for name in TABLES}
        return tables | {"pieces": np.array(self.pieces, np.int64)}

    def _add_quote(self, number: int, place: int, passage: Passage, subject: int, parent: int) -> None:
        sender, sent = "", ""
        if heading := passage.heading:
            self.pieces.append(digest(passage.heading_text) & ~3 | Piece.HEADING)
            sender, sent = heading.sender, heading.sent
            subject = subject if heading.subject is None else _subject(heading.subject)[0]
        text, body, start = self._add_pieces(passage)
        day, other_day, clock = time_in(sent)
        sentences = [*_sentences(subject, text, QUOTED_SENTENCES), 0, 0][:QUOTED_SENTENCES]
        said = (number, subject, body, len(text), _names(sender), start)
        self._rows["quotes"].append((*said, place, (day, other_day), clock, sentences, parent))
        # Two replies to a message that was not collected still belong together.
        if len(text) >= LONG and (clock >= 0 or subject != NO_SUBJECT):
            self._rows["ties"].append((number, digest(f"{subject} {day} {clock % 30} {text[:200]}")))
        elif clock >= 0 and text:
            self._rows["ties"].append((number, digest(f"{subject} {day} {clock} {text} {sorted(said[4])}")))

    def _add_pieces(self, passage: Passage) -> tuple[str, int, int]:
        (text, *trailers), start = passage.texts, self.start + len(self.pieces)
        self.pieces.append(body := digest(text) & ~3 | Piece.BODY)
        if passage.answers:
            self.pieces.append(digest(str(passage.answers)) & ~3 | Piece.ANSWERS)
        self.pieces.extend(digest(trailer) & ~3 | Piece.TRAILER for trailer in trailers)
        return text, body, start

    def _pack(self) -> None:
        for name, rows in self._rows.items():
            self._blocks[name].append(np.array(rows, TABLES[name]))
            rows.clear()


def sketch(mails: Iterable[Mail], attachments: Iterable[tuple[int, int, str]] = ()) -> dict[str, np.ndarray]:
    sketcher = Sketcher()
    for mail in mails:
        sketcher.add(mail)
    for attachment in attachments:
        sketcher.add_attachment(*attachment)
    return sketcher.tables()


def _ids(header: str) -> list[str]:
    if "<" in header:
        return ["".join(parts) for each in _IDS(header) if len(parts := each.split()) == 1 or "@" in each]
    bare = _BARE_IDS(header)  # Tables drop the brackets.
    return bare if len(bare) == 1 or all("@" in each for each in bare) else []


def _people(header: str) -> list[str]:
    return _ADDRESSES(header.lower()) or [name.strip() for name in header.lower().split(";")]


def _person(address: str) -> int:
    return crc32(address.encode(errors="replace"))


@lru_cache(maxsize=8192)
def _names(sender: str) -> Sequence[int]:
    return (*(crc32(name.encode()) % 65535 + 1 for name in names_in(sender)), *[0] * NAMES)[:NAMES]


@lru_cache(maxsize=1024)
def _subject(subject: str) -> tuple[int, str, bool]:
    base, is_reply = base_subject(subject)
    return digest(base), base, is_reply


def _sentences(subject: int, text: str, most: int) -> list[int]:
    sentences = [each for each in _STOPS(f"{text[: most * 300]} ") if len(each) >= SHORTEST_SENTENCE]
    return [subject ^ crc32(each[:80].rstrip().encode(errors="replace")) for each in sentences[:most]]


def _minute(date: datetime | None) -> int:
    """Since 1970."""
    return int(minute) if date and 0 < (minute := date.timestamp() // 60) < 2**31 - 2**16 else UNDATED
