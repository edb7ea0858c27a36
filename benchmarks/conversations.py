"""Invented threads, written as several mail clients would write them, with their true threads known."""

import quopri
import random
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

STYLES = ("outlook", "german", "notes", "gmail", "apple", "thunderbird")
PREFIXES = ("Re: ", "RE: ", "AW: ", "SV: ", "Re[2]: ", "Fwd: ", "FW: ", "WG: ", "TR: ")
COMMON_SUBJECTS = ("Lunch", "Question", "Update", "Meeting", "")
SHORT_ANSWERS = ("Yes.", "No.", "Thanks.", "OK", "Approved.", "Yes?")
NAMES = [f"{first} {last}" for first in ("Ann", "Bo", "Carla", "Dev") for last in ("Okafor", "Lindqvist", "Marsh")]
DISCLAIMER = (
    "Unless you are the addressee you may not read, copy or pass on any of this. It may be privileged. "
    "Nothing in it is an offer that can be accepted, and no contract is made by it."
)


@dataclass
class Message:
    thread: int
    parent: int | None
    name: str
    to: str
    subject: str
    date: datetime
    said: list[str]  # Its own paragraphs.
    text: str

    @property
    def sender(self) -> str:
        return f"{self.name} <{address_of(self.name)}>"


def address_of(name: str) -> str:
    return f"{name.lower().replace(' ', '.')}@example.com"


def wrapped(text: str, width: int) -> str:
    """Long lines only, as clients wrap: the end of a quoted line loses its marks."""
    options = {"break_long_words": False, "break_on_hyphens": False}
    return "\n".join(textwrap.fill(line, width, **options) for line in text.split("\n"))  # type: ignore[arg-type]


def marked(text: str) -> str:
    return "\n".join(f">{line}" if line.startswith(">") or not line else f"> {line}" for line in text.split("\n"))


def quotation(style: str, parent: Message, text: str, hours: int = 0) -> str:
    """`hours` is the time zone of whoever quotes."""
    at = parent.date + timedelta(hours=hours)
    to, subject = parent.to, parent.subject
    return {
        "outlook": f" -----Original Message-----\nFrom: \t{parent.name}\nSent:\t{at:%A, %B %d, %Y %I:%M %p}\n"
        f"To:\t{to}\nSubject:\t{subject}\n\n{text}",
        "german": f"{'_' * 32}\nVon: {parent.sender}\nGesendet: {at:%d.%m.%Y %H:%M}\nAn: {to}\n"
        f"Betreff: {subject}\n\n{text}",
        "notes": f"\n\t{parent.name}@ACME\n\t{at:%m/%d/%Y %I:%M %p}\n\t\t\n\t\t To: {to}\n\t\t cc: \n"
        f"\t\t Subject: {subject}\n\n{text}",
        "gmail": textwrap.fill(f"On {at:%a, %b %d, %Y at %I:%M %p} {parent.sender} wrote:", 76) + f"\n\n{marked(text)}",
        "apple": marked(f"On {at:%d %b %Y, at %H:%M}, {parent.sender} wrote:\n\n{text}"),
        "thunderbird": f"On {at:%m/%d/%y %I:%M %p}, {parent.name} wrote:\n{marked(text)}",
    }[style]


def conversations(count: int, sentences: Sequence[str], seed: int, styles: Sequence[str] = STYLES) -> list[Message]:
    """A third share a few subjects, and half of the people have one disclaimer. Each sentence is used once."""
    rng, messages = random.Random(seed), list[Message]()
    unused = iter(rng.sample(sentences, len(sentences)))

    def paragraphs() -> list[str]:
        return [" ".join(next(unused) for _ in range(rng.randint(1, 2))) for _ in range(rng.randint(1, 2))]

    for thread in range(count):
        people, first = rng.sample(NAMES, 3), len(messages)
        subject = rng.choice(COMMON_SUBJECTS) if rng.random() < 1 / 3 else " ".join(next(unused).split()[:4])
        date = datetime(2020, 1, 1, tzinfo=UTC) + timedelta(minutes=rng.randrange(365 * 24 * 60))
        for turn in range(rng.randint(1, 7)):
            at = rng.randrange(max(first, len(messages) - 2), len(messages)) if turn else None
            parent = None if at is None else messages[at]
            name = rng.choice([person for person in people if not parent or person != parent.name])
            said = [rng.choice(SHORT_ANSWERS)] if parent and rng.random() < 0.2 else paragraphs()
            text = wrapped("\n\n".join(said), 72)
            if parent:
                text = _reply(rng, rng.choice(styles), parent, text)
            if NAMES.index(name) % 2:
                text += f"\n\n{wrapped(DISCLAIMER, 72)}"
            if (accident := rng.random()) < 0.15:
                text = wrapped(text, rng.choice((70, 76)))
            elif accident < 0.2:
                text = quopri.encodestring(text.replace("\n", " \n").encode()).decode()
            date += timedelta(minutes=rng.randint(2, 2000))
            others = [each for each in dict.fromkeys([parent.name if parent else name, *people]) if each != name]
            title = rng.choice(PREFIXES) + subject if parent else subject
            messages.append(Message(thread, at, name, ", ".join(map(address_of, others)), title, date, said, text))
    return messages


def _reply(rng: random.Random, style: str, parent: Message, text: str) -> str:
    quoted, way, hours = parent.text, rng.random(), rng.choice((-8, -5, 0, 1, 9))
    if way < 0.04:
        return text
    if way < 0.12:  # Edited.
        words = quoted.split(" ")
        words[rng.randrange(min(len(words), 20))] += " not"
        quoted = " ".join(words)
    elif way < 0.24:  # Trimmed, and answered below.
        return f"{quotation(style, parent, wrapped(rng.choice(parent.said), 70), hours)}\n\n{text}"
    elif way < 0.34:  # Answered in the middle.
        head, *rest = quotation(style, parent, quoted, hours).rsplit("\n>\n", 1)
        return "\n\n".join([head, text, *rest])
    return f"{text}\n\n{quotation(style, parent, quoted, hours)}"


def invented_sentences(count: int, seed: int = 0) -> list[str]:
    rng = random.Random(seed)
    words = ["".join(rng.choices("aeioubdklmnrst", k=rng.randint(2, 9))) for _ in range(2000)]
    return [" ".join(rng.choices(words, k=rng.randint(4, 16))).capitalize() + rng.choice("..?") for _ in range(count)]
