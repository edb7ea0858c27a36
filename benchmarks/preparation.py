"""What each option of text preparation costs: python -m benchmarks.preparation DOCS.jsonl[.gz]..."""

import gzip
import json
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from apps.modeling.core.preparation import DEFAULT, Preparation
from apps.modeling.core.store import Source
from apps.modeling.core.text.boilerplate import learn
from apps.modeling.core.writer import FeatureWriter

COLUMNS = ("text", "subject", "from", "to")
TRIED = (
    "",
    "weighting=bm25",
    "stop_words=english",
    "boilerplate=yes",
    "character_ngrams=4",
    "money=yes dates=yes numbers=yes",
    "word_ngrams=2",
)


def read(path: str) -> list[Source]:
    with gzip.open(path) if path.endswith(".gz") else Path(path).open("rb") as file:
        rows = list(map(json.loads, file))
    return [Source._make([*(str(row.get(name) or "") for name in COLUMNS), "", None, ""]) for row in rows]


def cost(sources: list[Source], preparation: Preparation) -> tuple[float, int, int]:
    """CPU seconds, terms and bytes."""
    sample = sources[:: max(len(sources) // 5000, 1)] if preparation.boilerplate else []
    passages = [passage.text for passage in learn((source.subject, source.text) for source in sample)]
    with TemporaryDirectory() as folder:
        started = time.process_time()
        writer = FeatureWriter(Path(folder), preparation=preparation, passages=passages)
        for start in range(0, len(sources), 1000):
            writer.append(sources[start : start + 1000])
        writer.publish()
        seconds = time.process_time() - started
        return seconds, len(writer.weighed().vocabulary), sum(path.stat().st_size for path in Path(folder).iterdir())


def main() -> None:
    sources = [source for path in sys.argv[1:] for source in read(path)]
    cost(sources, DEFAULT)  # Loads the compiled scanner.
    print(f"{len(sources):,} documents\n\n| options | CPU seconds | terms | MB |\n|---|---:|---:|---:|")
    for options in TRIED:
        seconds, terms, size = cost(sources, DEFAULT.assigned(options.split()))
        print(f"| {f'`{options}`' if options else 'the defaults'} | {seconds:.1f} | {terms:,} | {size / 1e6:.0f} |")


if __name__ == "__main__":
    main()
