"""A query as it was read. `str` of a node is a query that reads the same, with nothing left to precedence."""

import dataclasses
import re
from dataclasses import dataclass
from enum import Enum

_OPERATOR_WORDS = {"and", "or", "not", "but", "within", "fby"}


class QueryError(Exception):
    """`start` and `end` are the characters of the query that it is about."""

    def __init__(self, message: str, start: int = 0, end: int | None = None) -> None:
        super().__init__(message)
        self.start, self.end = start, start + 1 if end is None else end


class Match(Enum):
    EXACT = "exact"
    WILDCARD = "wildcard"  # `*` is any characters, `?` one, and `=` a digit.
    STEM = "stem"
    FUZZY = "fuzzy"  # Each `%` allows one letter's difference. Unless the first is last, what precedes it is exact.
    REGEX = "regex"


@dataclass(frozen=True)
class Word:
    text: str
    match: Match = Match.EXACT

    def __str__(self) -> str:
        if self.match is Match.REGEX:
            return f"/{self.text}/"
        text = f"{self.text}~" if self.match is Match.STEM else self.text
        return f'"{text}"' if text in _OPERATOR_WORDS else text


ANY_WORD = Word("*", Match.WILDCARD)


@dataclass(frozen=True)
class Phrase:
    parts: tuple["Span", ...]

    def __str__(self) -> str:
        words = [part for part in self.parts if isinstance(part, Word) and part.match is not Match.REGEX]
        if len(words) == len(self.parts):
            return '"' + " ".join(str(word).strip('"') for word in words) + '"'
        return "(" + " ".join(f"({part})" if isinstance(part, Phrase) else str(part) for part in self.parts) + ")"


@dataclass(frozen=True)
class Choice:
    options: tuple["Span", ...]

    def __str__(self) -> str:
        return "(" + " OR ".join(map(str, self.options)) + ")"


@dataclass(frozen=True)
class Near:
    """Its hits are those of each side that have one of the other within `distance` word positions.

    Negated, they are those of the left side that have none.
    """

    left: "Span"
    right: "Span"
    distance: int
    ordered: bool = False
    negated: bool = False

    def __str__(self) -> str:
        return f"({self.left} {'NOT ' * self.negated}{'pre' if self.ordered else 'w'}/{self.distance} {self.right})"


# What is found at a place in a text.
Span = Word | Phrase | Choice | Near


@dataclass(frozen=True)
class Words:
    """The documents that have the span in this field or, with no field, in their text or headers."""

    span: Span
    field: str = ""

    def __str__(self) -> str:
        return f"{field_prefix(self.field)}{self.span}" if self.field else str(self.span)


@dataclass(frozen=True)
class Filter:
    """A field that is compared, not searched word by word: a date, a custodian, a coding field."""

    field: str
    value: str
    start: int = dataclasses.field(default=0, compare=False)
    end: int = dataclasses.field(default=0, compare=False)

    def __str__(self) -> str:
        return field_prefix(self.field) + quoted(self.value)


@dataclass(frozen=True)
class And:
    parts: tuple["Query", ...]

    def __str__(self) -> str:
        return "(" + " AND ".join(map(str, self.parts)) + ")"


@dataclass(frozen=True)
class Or:
    parts: tuple["Query", ...]

    def __str__(self) -> str:
        return "(" + " OR ".join(map(str, self.parts)) + ")"


@dataclass(frozen=True)
class Not:
    part: "Query"

    def __str__(self) -> str:
        return f"NOT {self.part}"


Query = Words | Filter | And | Or | Not


def field_prefix(name: str) -> str:
    return f"{name}:" if re.fullmatch(r"[^\W\d_][\w.-]*", name) else f"{_in_quotes(name)}:"


def quoted(value: str) -> str:
    """A filter's value as a query writes it."""
    plain = re.fullmatch(r"[\w<>=*][\w.<>=*@-]*", value) and value.casefold() not in _OPERATOR_WORDS
    return value if plain else _in_quotes(value)


def _in_quotes(text: str) -> str:
    return '"' + re.sub(r'["“”„\\]', r"\\\g<0>", text) + '"'


def written(query: Query) -> str:
    """Without the parentheses around the whole."""
    whole = isinstance(query, And | Or) or (isinstance(query, Words) and not query.field and str(query)[0] == "(")
    return str(query)[1:-1] if whole else str(query)
