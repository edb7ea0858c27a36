"""Invented mail with known answers: a maker of trailer refrigeration is sued over units that stop cooling."""

import random
import re
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from email.utils import formataddr
from importlib.resources import files
from typing import Any

MATTER = "Bellwether Foods v. Ostrander Cold Systems"
REVIEW = "Request 4: Kestrel failures"
REQUEST = (
    "All documents concerning any defect in or failure of the Kestrel refrigeration unit, including its testing, "
    "changes to its parts, customer complaints, and Ostrander's knowledge of and response to any such defect."
)
GUIDANCE = (
    "Responsive: anything about the Kestrel (K-series) losing cooling, its cause, its cost or what was done about it, "
    "even where the product is not named.\n"
    "Not responsive: ordinary sales, marketing and production of the Kestrel; faults in other products; "
    "routine dealings with Bellwether.\n"
    "Ostrander's lawyers are Judith Amsel and Lorenzo Paz, and the firm Harrow & Finch. Their advice is privileged."
)

COMPANY = "ostrander.example"
ORIGIN = "Synthetic: every person, company and event is invented."
START = datetime(2023, 1, 2, tzinfo=UTC)
FULL_SIZE = 3000
_INNERMOST = re.compile(r"\{([^{}]*)\}")


@dataclass(frozen=True)
class Person:
    name: str
    team: str
    domain: str

    def __str__(self) -> str:
        return formataddr((self.name, f"{self.name.lower().replace(' ', '.')}@{self.domain}"))


@dataclass(frozen=True)
class Message:
    id: str
    date: datetime
    sender: Person
    to: Sequence[Person]
    cc: Sequence[Person]
    subject: str
    text: str
    topic: str
    responsive: bool
    privileged: bool

    def row(self) -> dict[str, str]:
        """As a line of JSONL for `load`, without the answers."""
        return {
            "id": self.id,
            "date": self.date.isoformat(),
            "from": str(self.sender),
            "to": ", ".join(map(str, self.to)),
            "cc": ", ".join(map(str, self.cc)),
            "subject": self.subject,
            "text": self.text,
            "custodian": next(p.name for p in (self.sender, *self.to) if p.domain == COMPANY),
            "origin": ORIGIN,
        }


def invented_mail(count: int = FULL_SIZE, *, seed: int = 1) -> list[Message]:
    """Oldest first, and about 8% responsive. The same arguments always give the same messages."""
    author = _Author(seed)
    topics = {**story("dispute"), **story("near_misses"), **story("everyday")}
    total = sum(topic["messages"] for topic in topics.values())
    messages: list[Message] = []
    shares = 0
    for name, topic in topics.items():
        shares += topic["messages"]
        goal = shares * count // total
        while len(messages) < goal:
            messages += list(author.thread(name, topic))[: goal - len(messages)]
    messages.sort(key=lambda message: message.date)
    return [replace(message, id=f"OST-{number:06}") for number, message in enumerate(messages, 1)]


def people() -> list[Person]:
    cast = story("cast")["people"]
    return [Person(name, team, domain) for domain in cast for team, names in cast[domain].items() for name in names]


def story(name: str) -> dict[str, Any]:
    return tomllib.loads((files(__package__) / "story" / f"{name}.toml").read_text(encoding="utf-8"))


class _Author:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self.cast = story("cast")
        self.phrases = self.cast["phrases"]
        self.people = people()
        self.slots: dict[str, str] = {}

    def thread(self, name: str, topic: dict[str, Any]) -> Iterator[Message]:
        self.slots = {}
        sender, to, cc = self._correspondents(topic)
        first, last = topic.get("months", (0, 23))
        date = self._working_hours(START + timedelta(days=self.random.uniform(first, last + 1) * 30.4))
        subject, opening = self.random.choice(list(zip(topic["subjects"], topic["openings"], strict=True)))
        subject = self._fill(subject)
        subject = subject[0].upper() + subject[1:]
        details = self._shuffled(topic["details"])
        said = [opening, *details[: self.random.choice([0, 1, 2, 2, 3, 3, 4, 6])]]
        text = self._letter(sender, to, said)
        answers = (name, topic.get("responsive", False), topic.get("privileged", False))
        yield Message("", date, sender, to, cc, subject, text, *answers)

        if topic.get("announcement"):
            return
        replies = self._shuffled([*topic["replies"], self.random.choice(self.phrases["acknowledgements"])])
        for reply in replies[: self.random.choice([0, 0, 0, 1, 1, 2, 3])]:
            quoted = "\n".join(f"> {line}".rstrip() for line in text.splitlines())
            quoted = f"On {date:%d %b %Y}, {sender.name} wrote:\n{quoted}"
            sender, to = to[0], [sender, *to[1:]]
            date = self._working_hours(date + timedelta(minutes=self.random.randint(4, 1500)))
            text = f"{self._letter(sender, to, [reply])}\n\n{quoted}"
            yield Message("", date, sender, to, cc, f"RE: {subject}", text, *answers)

    def _correspondents(self, topic: dict[str, Any]) -> tuple[Person, list[Person], list[Person]]:
        """The first team starts a thread, unless the topic is everyone's. An outsider writes only to the company."""
        teams = topic["between"]
        starters = teams if len(teams) > 4 else teams[:1]
        sender = self.random.choice([person for person in self.people if person.team in starters])
        others = self._shuffled([person for person in self.people if person.team in teams and person != sender])
        if sender.domain != COMPANY:
            others = [person for person in others if person.domain == COMPANY]
        count = self.random.randint(4, 8) if topic.get("announcement") else self.random.choice([1, 1, 1, 2, 3])
        return sender, others[:count], others[count : count + self.random.choice([0, 0, 0, 1, 2])]

    def _letter(self, sender: Person, to: Sequence[Person], said: list[str]) -> str:
        if self.random.random() < 0.45:
            said = [*said, self.random.choice(self.phrases["asides"])]
        paragraphs = [self._fill(" ".join(said[start : start + 3])) for start in range(0, len(said), 3)]
        greeting = self.random.choice(self.phrases["greetings"])
        greeting = greeting.replace("%s", to[0].name.split()[0] if len(to) == 1 else "team")
        full_signature = f"{sender.name}\n{self.cast['titles'][sender.team]}"
        signature = self.random.choice([sender.name.split()[0], full_signature])
        closing = f"{self.random.choice(self.phrases['closings'])}\n{signature}".strip()
        return "\n\n".join(filter(None, [greeting[:1].upper() + greeting[1:], *paragraphs, closing]))

    def _fill(self, template: str) -> str:
        while "{" in template:
            template = _INNERMOST.sub(lambda match: self._choose(match[1]), template)
        return template

    def _choose(self, choice: str) -> str:
        if "|" in choice:
            return self.random.choice(choice.split("|"))
        if ".." in choice:
            low, high = choice.split("..")
            return str(self.random.randint(int(low), int(high)))
        if choice not in self.slots:
            self.slots[choice] = self._fill(self.random.choice(self.cast["slots"][choice]))
        return self.slots[choice]

    def _shuffled(self, items: Sequence[Any]) -> list[Any]:
        return self.random.sample(items, len(items))

    def _working_hours(self, date: datetime) -> datetime:
        """The first moment from `date` on when an office in the American Midwest is open."""
        while date.weekday() > 4 or not 13 <= date.hour < 23:
            date += timedelta(minutes=self.random.randint(60, 600))
        return date.replace(microsecond=0)
