"""A second look at the documents that the SVM ranks best, by signs that a linear model of words misses.

It orders the queue and changes no score, so explanations, cut-offs and portable models remain the SVM's.
scipy and numba are imported where they are used, as in `ranker`.
"""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np

from apps.modeling.core.counting import METADATA
from apps.modeling.core.requests import substance
from apps.modeling.core.store import Features

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MOST_WORDS = 100  # Of a request.
OWN_PULL = 0.3  # A document's own merit weighs as much as one neighbour with a cosine of 0.74.


class Vectors(Protocol):
    def of(self, request: str, numbers: np.ndarray) -> np.ndarray | None:
        """The request's row, then the documents', of zeros for those not yet encoded. None if the request is not."""


@dataclass(frozen=True)
class SecondLook:
    """The first three are added to a score, in the SVM's margins."""

    request_words: float = 0.1
    headers: float = 0.75
    meaning: float = 1.3
    pooling: float = 0.5  # How far a document is drawn towards those like it.
    novelty: float = 0.03  # A document that is like few others is less surely irrelevant.
    pooled: int = 1000  # Only so many of the best are, as every pair is compared.
    shortest: int = 1500
    longest: int = 20_000
    examples: int = 1000  # The most relevant documents that stand for all.
    background: int = 300  # Random documents, whose mean vector is what all have in common.
    request_weight: float = 4.0  # In relevant documents.
    common: int = 100  # A header term that more of the compared documents have is passed over.

    def length(self, coded: int) -> int:
        """It grows with the review, or in a large one it would save no more reading than in a small one."""
        return min(max(coded // 2, self.shortest), self.longest)


@dataclass(frozen=True)
class Shortlist:
    features: Features
    request: str
    numbers: np.ndarray  # Best first, by the SVM.
    relevant: np.ndarray
    examples: np.ndarray
    background: np.ndarray
    look: SecondLook

    @classmethod
    def of(
        cls, features: Features, request: str, numbers: np.ndarray, relevant: np.ndarray, seed: int, look: SecondLook
    ) -> "Shortlist":
        relevant = np.sort(relevant[relevant < features.count])
        relevant = relevant[features.rankable[relevant]]
        # By a hash, so that the choice changes little from round to round, and few need encoding.
        examples = relevant[np.argsort(relevant * 2654435761 % 2**32)[: look.examples]]
        sample = np.random.default_rng([seed, 1]).choice(features.count, min(features.count, look.background), False)
        return cls(features, request, numbers, relevant, examples, sample[features.rankable[sample]], look)

    @property
    def to_encode(self) -> np.ndarray:
        """The most needed first."""
        return np.r_[self.background, self.examples, self.numbers]

    def ordered(self, scores: np.ndarray, vectors: np.ndarray | None) -> np.ndarray:
        """`vectors` are as `Vectors.of` gives them for `to_encode`."""
        look = self.look
        with ThreadPoolExecutor(1) as beside:  # Headers and words need nothing of each other, and a core is free.
            by_headers = beside.submit(self._headers)
            merit = scores[self.numbers] + look.request_words * self._request_words()
            meanings, nearness = self._meanings(vectors)
            headers, alike = by_headers.result()
            merit += look.headers * alike**2
            merit += look.meaning * nearness

            order = np.argsort(-merit, kind="stable")
            best = order[: look.pooled]
            meanings = meanings[best]
            by_meaning = beside.submit(np.matmul, meanings, meanings.T)
            headers = headers[best]
            kin, likeness = _cosines(headers, headers, look.common).tocoo(), by_meaning.result()
        likeness[kin.coords] = np.maximum(likeness[kin.coords], kin.data)
        order[: look.pooled] = best[np.argsort(-_pooled(merit[best], likeness, look), kind="stable")]
        return self.numbers[order]

    def are_enough(self, known: np.ndarray) -> bool:
        """Whether vectors are used at all, given which of their rows are known."""
        at_large, _, listed = self._parts(known[1:])
        return bool(2 * at_large.sum() > len(at_large) and listed.any())

    def _headers(self) -> tuple["csr_array", np.ndarray]:
        """The shortlist's, and the greatest cosine of each with a relevant document's."""
        from apps.modeling.core.training import block_rows

        headers = block_rows(self.features, self.numbers, METADATA)
        if not len(self.relevant):
            return headers, np.zeros(len(self.numbers))
        relevant = block_rows(self.features, self.relevant, METADATA)
        return headers, _greatest(_cosines(headers, relevant, self.look.common))

    def _request_words(self) -> np.ndarray:
        """One mention counts as much in a long document as in a short one, where tf-idf would dilute it.

        A word's worth is the share of the relevant that have it, times the log of how much rarer it is at large.
        """
        from apps.modeling.core.training import holding

        asked, weights = self.features.row_of(substance(self.request))
        asked = asked[np.argsort(-weights, kind="stable")[:MOST_WORDS]]
        at_large, relevant, listed = self._parts(holding(self.features, self.to_encode, asked))
        share = (relevant.sum(axis=0) + 1) / (len(relevant) + 2)
        overall = (at_large.sum(axis=0) + 0.5) / (len(at_large) + 1)
        return np.sqrt(listed @ np.square(share * np.log(share / overall).clip(min=0)))

    def _meanings(self, vectors: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
        """The shortlist's unit vectors, and their mean cosine with the request and the relevant."""
        nothing = np.zeros((len(self.numbers), 1), np.float32), np.zeros(len(self.numbers))
        if vectors is None or not self.are_enough(known := np.asarray(vectors.any(axis=1))):
            return nothing
        at_large, relevant, listed = self._parts(known[1:])
        units = _normalised(vectors.astype(np.float32), known)
        units -= self._parts(units[1:])[0].sum(axis=0) / int(at_large.sum())
        _, examples, meanings = self._parts(_normalised(units, known)[1:])
        weight = self.look.request_weight
        nearness = meanings @ (weight * units[0] + examples.sum(axis=0)) / (weight + relevant.sum())
        nearness[~listed] = nearness[listed].mean()  # Not having been encoded yet is no mark against a document.
        return meanings, nearness

    def _parts(self, rows: np.ndarray) -> list[np.ndarray]:
        """Of rows for `to_encode`."""
        return np.split(rows, [len(self.background), len(self.background) + len(self.examples)])


class Looked(NamedTuple):
    order: np.ndarray
    to_encode: np.ndarray  # The documents whose vectors it would use, the most needed first,
    lacking: np.ndarray  # and those of them that it did not have.
    by_meaning: bool = False  # Whether vectors had any part in the order.


def second_look(
    features: Features,
    scores: np.ndarray,
    best: np.ndarray,
    request: str,
    numbers: np.ndarray,
    relevant: np.ndarray,
    *,
    seed: int,
    look: SecondLook | None,
    vectors: Vectors | None,
) -> Looked:
    """`best` is by score, and what lies beyond the shortlist keeps its order. The decisions are as for `ranker.fit`."""
    if look is None or not len(best):
        return Looked(best, best[:0], best[:0])
    length = look.length(len(numbers))
    shortlist = Shortlist.of(features, request, best[:length], numbers[relevant], seed, look)
    wanted = shortlist.to_encode
    rows = vectors.of(request, wanted) if vectors else None
    known = np.zeros(len(wanted) + 1, bool) if rows is None else np.asarray(rows.any(axis=1))
    order = np.r_[shortlist.ordered(scores, rows), best[length:]]
    return Looked(order, wanted, wanted[~known[1:]], shortlist.are_enough(known))


def _normalised(rows: np.ndarray, known: np.ndarray) -> np.ndarray:
    """In place. Rows that are not known become zeros."""
    rows *= (known / np.sqrt(np.einsum("ij,ij->i", rows, rows)).clip(min=1e-4))[:, None]
    return rows


def _cosines(rows: "csr_array", others: "csr_array", common: int) -> "csr_array":
    """Common terms, such as the company's own domain, weigh little and would have every pair compared."""
    columns, holders = np.unique(others.indices, return_counts=True)
    kept = columns[holders <= common]
    return rows[:, kept] @ others[:, kept].T


def _greatest(rows: "csr_array") -> np.ndarray:
    """Of each row. scipy's `max` would first sort them."""
    greatest, filled = np.zeros(rows.shape[0]), np.diff(rows.indptr) > 0
    greatest[filled] = np.maximum.reduceat(rows.data, rows.indptr[:-1][filled])
    return greatest


def _pooled(merit: np.ndarray, likeness: np.ndarray, look: SecondLook) -> np.ndarray:
    """A short reply says little, and the unread documents that are like it say more."""
    np.fill_diagonal(likeness, 0)
    np.square(np.square(likeness, out=likeness), out=likeness)
    pulled, pull = (likeness @ np.column_stack([merit, np.ones(len(merit))]).astype(np.float32)).T
    return merit + look.pooling * (pulled - pull * merit) / (pull + OWN_PULL) - look.novelty * np.log(pull + OWN_PULL)
