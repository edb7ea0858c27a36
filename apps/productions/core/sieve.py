"""Some documents' words as hashes, which tell far sooner than their texts which could not show a secret."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import BinaryIO
from zipfile import BadZipFile

import numpy as np
from pyroaring import BitMap

from apps.analytics.core.minhash import wording_of
from apps.documents.core.bitmaps import bitmap_of
from apps.productions.core.phrases import Words, hashing_edition
from apps.productions.core.secrets import Secrets, Writing, hashed
from apps.search.core import store

FORMAT = 1  # Raise it when what is hashed changes, or how: a sieve of another format is made again.
ROW = np.dtype([("number", "u4"), ("words", "i8"), ("digest", "u8"), ("sha256", "S64")])
WORDS_AT_ONCE = 1 << 16


@dataclass(frozen=True)
class Sieve:
    rows: np.ndarray
    hashes: np.ndarray  # The rows' telling words, end to end.
    as_of: int  # The audit position before the texts were read.

    @classmethod
    def of(cls, writings: Iterable[tuple[Writing, str]], as_of: int) -> "Sieve":
        """Each comes with the hash of its native, if it has one."""
        rows, counts, hashes = [], [np.zeros(0, np.int64)], [np.zeros(0, np.uint64)]

        def noted() -> Iterator[Writing]:
            for writing, sha256 in writings:
                rows.append((writing.number, 0, wording_of(writing.subject, writing.text).digest, sha256))
                yield writing

        for count, words in hashed(noted()):
            counts.append(np.bincount(words.texts, minlength=count))
            hashes.append(words.hashes)
        table = np.array(rows, ROW)
        table["words"] = np.concatenate(counts)
        return cls(table, np.concatenate(hashes), as_of)

    @classmethod
    def load(cls, path: Path) -> "Sieve | None":
        """None if it is lost, damaged or of another format. The file has checksums."""
        try:
            with path.open("rb") as file, np.load(file) as saved:
                is_ours = saved["format"].tolist() == _format()
                return cls(saved["rows"], saved["hashes"], int(saved["as_of"])) if is_ours else None
        except (OSError, ValueError, KeyError, EOFError, BadZipFile):
            return None

    def save(self, file: BinaryIO) -> None:
        np.savez(file, rows=self.rows, hashes=self.hashes, as_of=self.as_of, format=np.array(_format(), np.uint64))

    def strangers_to(self, secrets: Secrets, digests: Collection[int], natives: Collection[str]) -> BitMap:
        """Those that have no phrase of the secrets, and are none of these texts or files."""
        suspect = np.isin(self.rows["digest"], np.array(list(digests), np.uint64))
        suspect |= np.isin(self.rows["sha256"], np.array(list(natives), "S64"))
        starts = np.concatenate(([0], np.cumsum(self.rows["words"])))
        cuts = np.flatnonzero(np.diff(starts[:-1] // WORDS_AT_ONCE, prepend=-1)).tolist()
        for low, high in pairwise([*cuts, len(self.rows)]):
            texts, unused = np.arange(low, high).repeat(self.rows["words"][low:high]), np.zeros(0)
            suspect[secrets.holders(Words(self.hashes[starts[low] : starts[high]], texts, unused, unused))] = True
        return bitmap_of(self.rows["number"][~suspect])


def _format() -> list[int]:
    return [FORMAT, store.FORMAT, hashing_edition()]
