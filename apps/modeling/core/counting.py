"""From documents to counts of terms. A document has two blocks of terms: its words, and its metadata."""

import re
from array import array
from collections.abc import Callable, Sequence
from datetime import datetime
from itertools import chain
from typing import TYPE_CHECKING, AnyStr, NamedTuple

import numpy as np

from apps.modeling.core.preparation import DEFAULT
from apps.modeling.core.text.tokeniser import Tokeniser
from apps.modeling.core.words import chunks, spaced, term, words

if TYPE_CHECKING:
    from apps.modeling.core.scanning import Scanner

BLOCKS = 2
WORDS, METADATA = range(BLOCKS)
MOST = 255  # A count is one byte.
LONGEST_REMEMBERED = 200
FEW_CHARACTERS = 1 << 20  # Python cuts this many into words sooner than numba loads.

_ADDRESS_BREAK = re.compile(r"""[\s,<>()\[\]":]+""")


class Source(NamedTuple):
    """What the ranker sees of a document. Headers are as people write them: "Name <a@b>, c@d" or with semicolons."""

    text: str
    subject: str = ""
    sender: str = ""
    to: str = ""
    cc: str = ""
    date: datetime | None = None
    kind: str = ""

    @property
    def content(self) -> str:
        """What its words are taken from. The subject is a paragraph of its own."""
        return f"{self.subject}\n\n{self.text}"


class Counts(NamedTuple):
    """Compressed sparse rows, one for each block of each document."""

    lengths: np.ndarray
    columns: np.ndarray
    counts: np.ndarray


def people(header: str) -> list[str]:
    """The addresses in a header, and the names that come without one."""
    found = []
    for part in header.casefold().split(";"):
        if "@" in part:
            found += [piece.strip("'") for piece in _ADDRESS_BREAK.split(part) if "@" in piece]
        elif name := _ADDRESS_BREAK.sub(" ", part).strip(" '"):
            found.append(name)
    return found


class _Memo(dict[AnyStr, bytes]):
    """Remembers a function's answers. A hit never leaves C, and costs half of one in `functools.cache`."""

    def __init__(self, function: Callable[[AnyStr], bytes]) -> None:
        self.function: Callable[[AnyStr], bytes] = function

    def __missing__(self, key: AnyStr) -> bytes:
        answer = self.function(key)
        if len(key) <= LONGEST_REMEMBERED:
            self[key] = answer
        return answer


class TermCounter:
    """Counts terms. `columns_of` gives the columns of terms, and is asked once about each.

    Each term gets a serial number, kept as four bytes, so that metadata becomes an array by one `bytes.join`.
    """

    def __init__(self, columns_of: Callable[[list[str]], np.ndarray], tokeniser: Tokeniser | None = None) -> None:
        tokeniser = tokeniser or Tokeniser(DEFAULT)
        self._columns_of = columns_of
        self._tokeniser, self._preparation = tokeniser, tokeniser.preparation
        self._columns = array("I")
        self._unplaced: list[str] = []
        self._serials: dict[str, bytes] = {"": b""}
        self._unicode_words = _Memo(lambda word: self._serial(term(word)))
        self._characters = 0
        self._chunk = self._english_chunk if tokeniser.is_plain else self._prepared_chunk
        self._first_chunks = _Memo(self._chunk)
        self._scanner: Scanner | None = None
        self._subject_chunks = _Memo(self._subject_chunk)
        self._people = _Memo(self._person)
        self._headers = _Memo(lambda header: b"".join(map(self._people.__getitem__, people(header))))

    @property
    def remembered(self) -> int:
        return len(self._serials) + len(self._first_chunks) + len(self._scanner or ()) + len(self._headers)

    def count(self, sources: Sequence[Source]) -> Counts:
        lengths, serials = self._scan([self._tokeniser.cleaned(source.content) for source in sources])
        metadata = list(map(self._metadata, sources, (lengths > 0).tolist()))
        if self._unplaced:
            self._columns.frombytes(self._columns_of(self._unplaced).astype(np.uint32).tobytes())
            self._unplaced = []
        # Sorting (block, column) pairs as single numbers brings the repeats of a term together.
        starts = np.arange(len(sources) * BLOCKS + 1, dtype=np.int64) << 32
        pairs = np.r_[
            starts[WORDS:-1:BLOCKS].repeat(lengths),
            starts[METADATA::BLOCKS].repeat([len(block) // 4 for block in metadata]),
        ]
        pairs |= np.frombuffer(self._columns, np.uint32).take(np.r_[serials, np.frombuffer(b"".join(metadata), "<u4")])
        pairs, counts = np.unique(pairs, return_counts=True)
        return Counts(np.diff(pairs.searchsorted(starts)), pairs.astype(np.uint32), counts.clip(max=MOST).astype("u1"))

    def _scan(self, texts: list[str]) -> tuple[np.ndarray, np.ndarray]:
        self._characters += sum(map(len, texts))
        keep_case = self._preparation.keep_case
        if self._preparation.word_ngrams > 1:
            found = [self._with_phrases(text) for text in texts]
        elif self._characters < FEW_CHARACTERS:
            found = [b"".join(map(self._first_chunks.__getitem__, spaced(text, keep_case).split())) for text in texts]
        else:
            from apps.modeling.core.scanning import Scanner

            if self._scanner is None:
                self._scanner = Scanner(self._chunk, keep_case)
            return self._scanner.scan(texts)
        return np.array([len(each) // 4 for each in found], np.int64), np.frombuffer(b"".join(found), "<u4")

    def _with_phrases(self, text: str) -> bytes:
        serials = bytearray()
        for piece in self._tokeniser.pieces(text):
            stems = [stem for chunk in piece for stem in self._tokeniser.stems(chunk)]
            serials += b"".join(map(self._first_chunks.__getitem__, piece))
            serials += b"".join(map(self._serial, self._tokeniser.phrases(stems)))
        return bytes(serials)

    def _metadata(self, source: Source, has_words: bool) -> bytes:
        text, subject, sender, to, cc, date, kind = source
        wanted = self._preparation
        pieces = chunks(subject, wanted.keep_case) if wanted.subject else ()
        serials = [self._subject_chunks[chunk] for piece in pieces for chunk in piece]
        serials += self._headers[sender], self._headers[to], self._headers[cc]
        if date and wanted.month:
            serials.append(self._serial(f"month:{date.year}-{date.month}"))
        if kind and wanted.file_type:
            serials.append(self._serial(f"type:{kind}"))
        if not has_words and (subject.strip() or text.strip()):
            # A text of encoded data alone still needs a term, or no queue would ever offer it.
            serials.append(self._serial("text:wordless"))
        return b"".join(serials)

    def _serial(self, name: str) -> bytes:
        serial = self._serials.get(name)
        if serial is None:
            serial = self._serials[name] = (len(self._serials) - 1).to_bytes(4, "little")
            self._unplaced.append(name)
        return serial

    def _english_chunk(self, chunk: bytes) -> bytes:
        if chunk.isascii():
            return self._serial(term(chunk.decode()))
        return b"".join(map(self._unicode_words.__getitem__, words(chunk)))

    def _prepared_chunk(self, chunk: bytes) -> bytes:
        return b"".join(map(self._serial, chain(self._tokeniser.stems(chunk), self._tokeniser.grams(chunk))))

    def _subject_chunk(self, chunk: bytes) -> bytes:
        names = map(self._tokeniser.term, words(chunk, self._preparation.keep_case))
        return b"".join(self._serial(f"subject:{name}") for name in names if name)

    def _person(self, person: str) -> bytes:
        _, at, domain = person.rpartition("@")
        serials = self._serial(f"person:{person}") if self._preparation.people else b""
        return serials + (self._serial(f"domain:{domain}") if at and self._preparation.domains else b"")
