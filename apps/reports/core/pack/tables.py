"""What a disclosure pack holds: one class a file, one attribute a column. format.md describes each.

This is the allow-list. Nothing reaches a pack that has no column here, and documents appear only as numbers.
"""

from dataclasses import dataclass, field
from datetime import date
from typing import Any, NamedTuple, TypeVar

from pyroaring import FrozenBitMap

from apps.validation.core.ledger import Made

Documents = FrozenBitMap
Row = TypeVar("Row", bound=tuple[Any, ...])

COLLECTION, EXCEPTIONS, PRODUCTION, OTHER_REVIEWS = "collection", "exceptions", "production", "other reviews"
FINISHED, ABANDONED, UNFINISHED = "finished", "abandoned", "unfinished"
WITHDRAWN = "withdrawn"


class Matter(NamedTuple):
    name: str
    synthetic: bool
    made_on: date
    time_zone: str
    software: str
    documents: int
    ledger_position: int
    audit_position: int
    audit_hash: str
    included: str
    typesetting: str = ""


class Count(NamedTuple):
    subject: str
    name: str
    number: int


class Group(NamedTuple):
    subject: str
    name: str
    documents: Documents


class Setting(NamedTuple):
    subject: str
    name: str
    value: str


class Review(NamedTuple):
    subject: str
    field: int
    begun_on: date
    closed_on: date | None
    request_version: int
    scope: Documents
    yes: Documents
    read: Documents
    relevant: Documents
    unopenable: Documents


class Request(NamedTuple):
    review: str
    version: int
    made_on: date
    ledger_position: int
    doubts_yes: bool
    doubts_no: bool


class Scope(NamedTuple):
    review: str
    version: int
    made_on: date
    cause: str
    searched: bool
    collected: int
    size: int
    suppressed: int


class Vouching(NamedTuple):
    review: str
    queue: str
    ledger_position: int


class Certificate(NamedTuple):
    subject: str
    review: str
    state: str
    cause: str
    begun_on: date
    target: float
    confidence: float
    request_version: int
    ledger_position: int
    vouchings: int
    scope: Documents
    unopenable: Documents


class Seed(NamedTuple):
    subject: str
    first_turn: int
    sha256: str
    seed: str


class Draw(NamedTuple):
    subject: str
    turn: int
    document: int
    ledger_position: int
    vouchings: int
    frame: int
    pilot: bool
    known: int | None = None
    hit: bool | None = None


class Sample(NamedTuple):
    subject: str
    review: str
    kind: str
    state: str
    drawn_on: date
    confidence: float
    size: int
    frame_size: int
    seed_agreed: bool
    request_version: int
    ledger_position: int
    vouchings: int
    end_position: int | None = None
    frame: Documents | None = None
    counted_frame: Documents | None = None
    read_before: Documents | None = None
    relevant_before: Documents | None = None


class Audit(NamedTuple):
    subject: str
    review: str
    state: str
    drawn_on: date
    confidence: float
    request_version: int
    ledger_position: int
    vouchings: int
    end_position: int | None
    adjudicated_position: int | None


class Stratum(NamedTuple):
    subject: str
    stratum: str
    size: int
    frame_size: int
    frame: Documents | None


class SecondReview(NamedTuple):
    subject: str
    review: str
    state: str
    drawn_on: date
    size: int
    percent: float | None
    frame: Documents | None


class Sampled(NamedTuple):
    subject: str
    turn: int
    document: int
    stratum: str = ""
    answer: bool | None = None
    source: str = ""
    adjudicated: bool | None = None


class Look(NamedTuple):
    """One cut-off of one ranking. It has no scores: only which control documents the cut-off takes in."""

    subject: str
    look: int
    depth: float
    chosen: bool
    trained_on: int
    documents: int
    entering: tuple[int, ...]


class Round(NamedTuple):
    review: str
    number: int
    source: str
    trained_on: int | None
    documents: tuple[int, ...]


class Cut(NamedTuple):
    subject: str
    review: str
    made_on: date
    depth: float | None
    validated_by: str
    to_review: Documents
    accepted: Documents
    rejected: Documents


class PrivilegeSample(NamedTuple):
    subject: str
    state: str
    drawn_on: date
    confidence: float
    size: int
    frame_size: int
    frame: Documents | None


class Volume(NamedTuple):
    subject: str
    name: str
    produced_on: date | None
    prefix: str
    padding: int
    first: int
    last: int
    pages: int
    images: Documents
    native: Documents
    redacted: Documents
    withheld: Documents


class Text(NamedTuple):
    kind: str
    subject: str
    name: str
    text: str


class Figure(NamedTuple):
    subject: str
    name: str
    value: float | None


@dataclass
class Pack:
    matter: list[Matter] = field(default_factory=list)  # One row.
    counts: list[Count] = field(default_factory=list)
    groups: list[Group] = field(default_factory=list)
    settings: list[Setting] = field(default_factory=list)
    reviews: list[Review] = field(default_factory=list)
    requests: list[Request] = field(default_factory=list)
    scopes: list[Scope] = field(default_factory=list)
    vouchings: list[Vouching] = field(default_factory=list)
    decisions: list[Made] = field(default_factory=list)
    certificates: list[Certificate] = field(default_factory=list)
    seeds: list[Seed] = field(default_factory=list)
    draws: list[Draw] = field(default_factory=list)
    samples: list[Sample] = field(default_factory=list)
    audits: list[Audit] = field(default_factory=list)
    strata: list[Stratum] = field(default_factory=list)
    second_reviews: list[SecondReview] = field(default_factory=list)
    sampled: list[Sampled] = field(default_factory=list)
    looks: list[Look] = field(default_factory=list)
    rounds: list[Round] = field(default_factory=list)
    cuts: list[Cut] = field(default_factory=list)
    privilege_samples: list[PrivilegeSample] = field(default_factory=list)
    volumes: list[Volume] = field(default_factory=list)
    work_product: list[Text] = field(default_factory=list)
    figures: list[Figure] = field(default_factory=list)

    def group(self, subject: str, name: str) -> Documents:
        return next((row.documents for row in about(self.groups, subject) if row.name == name), Documents())

    def counts_of(self, subject: str) -> dict[str, int]:
        return {row.name: row.number for row in about(self.counts, subject)}


# How a message names a row of each table. The rest are named by their subject.
ROW_NAMES = {
    "matter": "the matter's record",
    "counts": "the count “{name}” of {subject}",
    "groups": "the documents “{name}” of {subject}",
    "settings": "the setting “{name}” of {subject}",
    "requests": "version {version} of the request of {review}",
    "scopes": "version {version} of the scope of {review}",
    "vouchings": "the vouching for {queue} in {review}",
    "decisions": "decision {position} (on document {document})",
    "seeds": "the seed of {subject} from draw {first_turn}",
    "draws": "draw {turn} of {subject}",
    "strata": "stratum {stratum} of {subject}",
    "sampled": "draw {turn} of {subject} (document {document})",
    "looks": "look {look} at {subject}, at {depth}%",
    "rounds": "training round {number} of {review}",
    "work_product": "the text “{name}” of {subject}",
    "figures": "the figure “{name}” of {subject}",
}


def about(rows: list[Row], subject: str) -> list[Row]:
    """Those whose first column is this."""
    return [row for row in rows if row[0] == subject]


def within(rows: list[Row], review: Review) -> list[Row]:
    """Those whose second column names this review."""
    return [row for row in rows if row[1] == review.subject]
