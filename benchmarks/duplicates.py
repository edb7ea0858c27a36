"""Are the near-duplicates those that exact Jaccard gives? python -m benchmarks.duplicates DOCS.jsonl...

The truth is the Jaccard index of every pair, from the shingles as strings. Then come copies of one form letter.
"""

import argparse
import random
import time
from collections.abc import Sequence
from itertools import chain, islice
from pathlib import Path
from tempfile import TemporaryFile

import numpy as np
from scipy import sparse

from apps.analytics.core import duplicates, minhash
from benchmarks.splice import read_rows


def built(texts: Sequence[str]) -> tuple[dict[str, np.ndarray], list[minhash.Wording], float]:
    started = time.process_time()
    wordings = [minhash.wording_of("", text) for text in texts]
    with TemporaryFile() as scratch:
        shelf = duplicates.Shelf(scratch, len(texts), lambda numbers: [])
        arrays = duplicates.updated(None, len(texts), [], enumerate(wordings), shelf)
    return arrays, wordings, time.process_time() - started


def exact_pairs(texts: Sequence[bytes]) -> dict[tuple[int, int], float]:
    """Those from 0.5 up."""
    columns: dict[tuple[bytes, ...], int] = {}
    sets = []
    for words in (text.split() for text in texts):
        shingles = zip(*(words[n:] for n in range(minhash.SHINGLE)), strict=False)
        sets.append(np.array(list({columns.setdefault(shingle, len(columns)) for shingle in shingles}), np.int32))
    sizes = np.array([len(each) for each in sets])
    matrix = sparse.csr_array((np.ones(sizes.sum(), np.int32), np.concatenate(sets), np.r_[0, sizes.cumsum()]))
    pairs, across = {}, matrix.T.tocsr()
    for start in range(0, len(texts), 500):
        both = (matrix[start : start + 500] @ across).tocoo()
        rows = both.row + start
        jaccard = both.data / (sizes[rows] + sizes[both.col] - both.data)
        for place in np.flatnonzero((jaccard >= 0.5) & (rows < both.col)):
            pairs[int(rows[place]), int(both.col[place])] = float(jaccard[place])
    return pairs


def against(name: str, found: set, true: set) -> None:
    right = len(found & true)
    print(f"{name}: {len(true):,} true; recall {right / len(true):.4f}, precision {right / len(found):.4f}")


def measure(texts: Sequence[str]) -> None:
    arrays, wordings, seconds = built(texts)
    first, principal = arrays["first"], arrays["principal"]
    print(f"{len(texts):,} documents, {sum(map(len, texts)) / 1e6:.1f} MB, in {seconds:.2f} s of CPU")
    print(f"later textual duplicates: {np.count_nonzero((first >= 0) & (first != np.arange(len(texts)))):,}")
    # Textual duplicates are left out, since they would flatter the figures.
    words = [each.words if first[number] == number else b"" for number, each in enumerate(wordings)]
    exact = exact_pairs(words)
    true = {pair for pair, jaccard in exact.items() if jaccard >= minhash.NEAR}
    found: set[tuple[int, int]] = set()
    for number in (number for number, each in enumerate(words) if each):
        near, _ = duplicates.near_texts(arrays, wordings[number], lambda numbers: [(n, words[n]) for n in numbers])
        found.update((min(number, other), max(number, other)) for other in near)
    against("pairs of different texts", found, true)
    against(
        "texts with a near-duplicate", {n for n in np.flatnonzero(arrays["partner"] >= 0) if words[n]}, {*chain(*true)}
    )
    members = [n for n in np.flatnonzero(principal >= 0).tolist() if words[n] and principal[n] != n]
    lowest = min(exact.get((min(n, principal[n]), max(n, principal[n])), 0) for n in members)
    together = sum(principal[one] == principal[other] for one, other in true) / len(true)
    print(f"groups: {len(members):,} members, the furthest at {lowest:.3f}; they hold {together:.1%} of the pairs")


def form_letters(letter: list[str]) -> None:
    chance = random.Random(0)
    for label, blanks in (("exact", 0), ("a name changed", 1), ("just short of near", 6)):
        for copies in (10_000, 40_000):
            texts = []
            for _ in range(copies):
                words = letter.copy()
                for blank in range(blanks):
                    words[5 + 20 * blank] = f"name{chance.getrandbits(40)}"
                texts.append(" ".join(words))
            arrays, _, seconds = built(texts)
            print(f"{copies:,} letters, {label}: {seconds:.2f} s, {len(np.unique(arrays['principal'])):,} principals")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--documents", type=int, default=20_000)
    options = parser.parse_args()
    rows = islice(chain.from_iterable(map(read_rows, options.files)), options.documents)
    texts = [row.get("text") or "" for row in rows]
    measure(texts)
    openings = (minhash.wording_of("", text).words.decode().split()[:150] for text in texts)
    form_letters(next(words for words in openings if len(words) == 150 and len(set(words)) > 100))


if __name__ == "__main__":
    main()
