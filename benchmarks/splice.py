"""Make a collection of any size by splicing a real one: python -m benchmarks.splice DOCS.jsonl[.gz] FOLDER --size N

A document has the headers and first half of one source document and the second half of another, and a few made-up
words, so that the vocabulary keeps growing as a real one does. A topic is the neighbourhood of a source document,
and a spliced document is relevant if its first half is.
"""

import argparse
import gzip
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import orjson
from sklearn.feature_extraction.text import TfidfVectorizer

TOPICS = 3
RICHNESS = 0.02
REQUEST_WORDS = 6
MADE_UP_WORDS = 3
ZIPF = 1.1  # Of the made-up words' frequencies.
_LETTERS = str.maketrans("0123456789", "ghjklmnpqr")

Row = dict[str, Any]


def read_rows(path: Path) -> Iterator[Row]:
    with gzip.open(path) if path.suffix == ".gz" else path.open("rb") as file:
        yield from (orjson.loads(line) for line in file if line.strip())


def splice(source: Path, folder: Path, size: int, seed: int = 0) -> None:
    """Write docs.jsonl, topics.jsonl and qrels.txt in `folder`."""
    random = np.random.default_rng(seed)
    rows = [row for row in read_rows(source) if row.get("text", "").strip()]
    halves = [_halves(row["text"]) for row in rows]
    firsts, seconds = random.integers(len(rows), size=(2, size))
    made_up = random.zipf(ZIPF, size=(size, MADE_UP_WORDS))
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "docs.jsonl").open("wb") as file:
        for number, (first, second) in enumerate(zip(firsts, seconds, strict=True)):
            words = " ".join(f"z{rank:x}" for rank in made_up[number].tolist()).translate(_LETTERS)
            text = f"{halves[first][0]} {words} {halves[second][1]}"
            file.write(orjson.dumps(rows[first] | {"id": _id(number), "text": text}) + b"\n")
    openings = [f"{row.get('subject', '')} {half}" for row, (half, _) in zip(rows, halves, strict=True)]
    with (folder / "topics.jsonl").open("wb") as topics, (folder / "qrels.txt").open("w") as qrels:
        for topic, (request, members) in enumerate(_topics(openings, random), 1):
            relevant = np.flatnonzero(np.isin(firsts, members))
            topics.write(orjson.dumps({"id": f"t{topic}", "request": request, "relevant": len(relevant)}) + b"\n")
            qrels.writelines(f"t{topic} 0 {_id(number)} 1\n" for number in relevant.tolist())


def _id(number: int) -> str:
    return f"spliced-{number:08}"


def _halves(text: str) -> tuple[str, str]:
    middle = text.find(" ", len(text) // 2)
    return (text, "") if middle < 0 else (text[:middle], text[middle + 1 :])


def _topics(texts: list[str], random: np.random.Generator) -> Iterator[tuple[str, np.ndarray]]:
    """Each topic's request, and which of the texts are relevant to it."""
    vectorizer = TfidfVectorizer(sublinear_tf=True, stop_words="english", token_pattern=r"[^\W\d_]{3,}")
    matrix = vectorizer.fit_transform(texts)
    for centre in random.integers(len(texts), size=TOPICS):
        members = np.argsort(-(matrix @ matrix[centre].toarray()[0]), kind="stable")[: int(len(texts) * RICHNESS) + 1]
        typical = np.argsort(-np.asarray(matrix[members].sum(axis=0))[0], kind="stable")[:REQUEST_WORDS]
        yield f"All documents concerning {', '.join(vectorizer.get_feature_names_out()[typical])}.", members


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--size", type=int, default=1_000_000)
    parser.add_argument("--seed", type=int, default=0)
    splice(**vars(parser.parse_args()))


if __name__ == "__main__":
    main()
