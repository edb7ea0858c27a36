"""The check by topics as the sheets of a download."""

from collections.abc import Iterator
from typing import Any

from apps.analytics.topics.checking import Data

CURVE = {
    "found": "Relevant documents found",
    "topics": "Topics, in review order",
    "low": "Shuffled, low",
    "expected": "Shuffled, exact mean",
    "high": "Shuffled, high",
}
LACKING = ["Topic", "Words", "Search", "Documents in the matter", "Found otherwise", "Sampled misses", "Ids", "Samples"]


def sheets_of(check: Data) -> dict[str, list[list[Any]]]:
    sampled, later = check["sampled"], check["sampled_since_closing"]
    said = [check["sentence"], sampled["sentence"], *([f"Since closing: {later['sentence']}"] if later else [])]
    sheets = {
        "Topic check": [[line] for line in ("In words", *said, check["can_show"], check["cannot_show"])],
        "Topic curve": [list(CURVE.values()), *([point[name] for name in CURVE] for point in check["curve"])],
        "Topics lacking": [LACKING, *_lacking(sampled)],
    }
    return sheets | ({"Lacking, since closing": [LACKING, *_lacking(later)]} if later else {})


def _lacking(comparison: Data) -> Iterator[list[Any]]:
    for row in comparison["lacking"]:
        ids, samples = ("; ".join(dict.fromkeys(miss[name] for miss in row["named"])) for name in ("id", "sample"))
        counts = [row[name] for name in ("documents", "found", "misses")]
        yield [row["number"], ", ".join(row["words"]), row["query"], *counts, ids, samples]
