"""What the personal data finders make of a collection: python -m benchmarks.personal EXPORT.jsonl [--sample 100]

It prints the counts and the time, and with --sample, values in their context, to be judged. Mind where they go.
"""

import argparse
import random
import re
import time
from collections import Counter
from pathlib import Path

from apps.analytics.core.personal import KINDS, find_personal_data
from benchmarks.splice import read_rows

CONTEXT = 40


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("export", type=Path, help="from `export MATTER --format jsonl`")
    parser.add_argument("--sample", type=int, default=0, help="so many distinct values of each kind")
    parser.add_argument("--seed", type=int, default=0)
    asked = parser.parse_args()
    texts = [row["text"] for row in read_rows(asked.export)]
    started = time.process_time()
    spans = list(map(find_personal_data, texts))
    seconds = time.process_time() - started
    print(f"{len(texts):,} documents, {sum(map(len, texts)):,} characters, {seconds:.2f} s of CPU")
    counts, distinct = Counter[str](), {kind: dict[str, str]() for kind in KINDS}
    for text, found in zip(texts, spans, strict=True):
        for start, end, kind in found:
            counts[kind] += 1
            shown = f"{text[max(start - CONTEXT, 0) : start]}«{text[start:end]}»{text[end : end + CONTEXT // 2]}"
            distinct[kind].setdefault(re.sub(r"\W", "", text[start:end]), " ".join(shown.split()))
    for kind, values in distinct.items():
        print(f"{KINDS[kind]}: {counts[kind]:,} found, {len(values):,} distinct")
        for shown in random.Random(asked.seed).sample(list(values.values()), min(asked.sample, len(values))):
            print(f"    {shown}")


if __name__ == "__main__":
    main()
