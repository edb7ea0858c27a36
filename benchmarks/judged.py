"""A judged collection's folder: docs.jsonl (or .gz), topics.jsonl and qrels.txt."""

from dataclasses import dataclass
from pathlib import Path

from benchmarks.splice import read_rows


@dataclass(frozen=True)
class Topic:
    id: str
    request: str
    relevant: set[str]


def documents_of(folder: Path) -> Path:
    return next(folder.resolve().glob("docs.jsonl*"))


def topics_of(folder: Path) -> list[Topic]:
    qrels = [line.split() for line in (folder / "qrels.txt").read_text().splitlines()]
    return [
        Topic(row["id"], row["request"], {name for topic, _, name, grade in qrels if topic == row["id"] and int(grade)})
        for row in read_rows(folder / "topics.jsonl")
    ]
