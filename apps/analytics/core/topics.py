"""Topics: latent Dirichlet allocation (Blei, Ng and Jordan, 2003) over a matter's word counts."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from apps.analytics.core.concepts import word_entries, word_spans
from apps.modeling.core.latent import FEW_ROWS, unit_rows
from apps.modeling.core.stopwords import MAIL_WORDS, STOP_WORDS
from apps.modeling.core.store import Features

if TYPE_CHECKING:
    from scipy.sparse import csr_array

USUAL_TOPICS, FEWEST_TOPICS, MOST_TOPICS = 100, 2, 300
SEED = 0
SAMPLE, SAMPLE_ENTRIES = 12_000, 2_500_000  # Long documents make the sample smaller,
FEWEST_SAMPLED = 1000  # but no smaller than this.
TERMS = 10_000
COMMONEST = 0.3  # A word in a greater share of the documents tells no topic from another.
MOST_REPEATS, MOST_WORDS = 4, 300  # Or one spreadsheet would outweigh a thousand messages.
DOCUMENT_PRIOR, WORD_PRIOR = 0.05, 0.02
CANDIDATES, SEEDING_PASSES = 6, 6  # For each centre of greedy k-means++, and of k-means.
PASSES, STEPS = 5, 10  # Over the sample, and over one document.
A_DOCUMENT, LEAST_SHARE = 3, 0.2  # A document has its main topic, and up to two more with this share of its words.
NONE = -1
ENTRIES_AT_ONCE = 1_000_000
CELLS_AT_ONCE = 250_000  # They stay in the processor's cache through all the steps.


@dataclass(frozen=True, eq=False)
class TopicModel:
    columns: np.ndarray  # Those of the features that it knows.
    chances: np.ndarray  # Of each of those words (a row) in each topic (a column). The commonest topic is first.

    def assigned(self, features: Features, rows: np.ndarray) -> Iterator[np.ndarray]:
        """The topics of these stored rows, some thousands at a time."""
        starts, stops = word_spans(features, rows)
        ends = (stops - starts + 50).cumsum()
        for some in np.split(rows, np.flatnonzero(np.diff(ends // ENTRIES_AT_ONCE)) + 1):
            yield main_topics(shares_of(counts_of(features, some, self.columns), self.chances))

    def telling_columns(self, count: int) -> list[list[int]]:
        """For each topic, words that are both common in it and rare elsewhere (Sievert and Shirley, 2014)."""
        overall = self.chances.mean(axis=1, keepdims=True) if self.chances.size else self.chances
        relevance = np.log(self.chances) - 0.4 * np.log(overall)
        best = np.argsort(-relevance, axis=0, kind="stable")[:count].T
        # A small topic may have fewer words than that. The rest have only their prior.
        return [
            self.columns[words[chances[words] >= chances.max() / 20]].tolist()
            for words, chances in zip(best, self.chances.T, strict=True)
        ]


def usual_topics(documents: int) -> int:
    return min(USUAL_TOPICS, max(documents // 20, round(documents**0.5), FEWEST_TOPICS))


def sample_of(features: Features) -> np.ndarray:
    """The stored rows that topics are fitted on."""
    starts, stops = word_spans(features, features.rows)
    numbers = np.random.default_rng(SEED).permutation(np.flatnonzero(stops > starts))[:SAMPLE]
    size = max(int((stops - starts)[numbers].cumsum().searchsorted(SAMPLE_ENTRIES)), FEWEST_SAMPLED)
    return features.rows[np.sort(numbers[:size])]


def fit_topics(features: Features, sample: np.ndarray, topics: int, passed: Callable[[int], None]) -> TopicModel:
    columns = _vocabulary(features, sample)
    return TopicModel(columns, fit_chances(counts_of(features, sample, columns), topics, passed))


def counts_of(features: Features, rows: np.ndarray, columns: np.ndarray) -> "csr_array":
    from scipy.sparse import csr_array

    place = np.full(len(features.vocabulary), NONE, np.int32)
    place[columns] = np.arange(len(columns))
    lengths, entries = word_entries(features, rows)
    places = place.take(features.columns.take(entries))
    known = np.flatnonzero(places != NONE)
    counts = features.occurrences.take(entries.take(known)).clip(max=MOST_REPEATS).astype(np.float32)
    ends = known.searchsorted(np.r_[0, lengths.cumsum()]).astype(np.int32)
    return csr_array((counts, places.take(known), ends), shape=(len(rows), len(columns)))


def fit_chances(counts: "csr_array", topics: int, passed: Callable[[int], None] = lambda _: None) -> np.ndarray:
    """Words by topics. A topic that no document has is left out, so there may be fewer than were asked for."""
    counts = counts[np.flatnonzero(np.diff(counts.indptr))]
    if not counts.nnz:
        return np.empty((counts.shape[1], 0), np.float32)
    counts.data *= (MOST_WORDS / counts.sum(axis=1)).clip(max=1).repeat(np.diff(counts.indptr))
    words = start = _seeded(counts, topics)
    # So few are done sooner than scikit-learn loads.
    passes = _passes_of_few if counts.shape[0] <= FEW_ROWS else _passes_of_many
    for done, better in enumerate(passes(counts, start), 1):
        words = better
        passed(done)
    chances = _normalised(words)
    had = main_topics(shares_of(counts, chances))
    sizes = np.bincount(had[had != NONE])
    return np.ascontiguousarray(chances[:, np.argsort(-sizes, kind="stable")[: np.count_nonzero(sizes)]])


def shares_of(counts: "csr_array", chances: np.ndarray) -> np.ndarray:
    """The share of each document's words that each topic accounts for; zeros if it has no known word.

    This is LDA's variational step, for many documents at once. scikit-learn takes them one by one, which is too slow
    for a million.
    """
    lengths, topics = np.diff(counts.indptr), chances.shape[1]
    shares = np.zeros((len(lengths), topics), np.float32)
    # A width that depends on the document alone gives it the same topics whatever it is loaded with.
    widths = -(-lengths // 8) * 8
    for width in np.unique(widths[widths > 0]).tolist() if topics else []:
        alike, step = np.flatnonzero(widths == width), max(CELLS_AT_ONCE // (width * topics), 1)
        entries = (counts.indptr[alike, None] + np.arange(width)).clip(max=counts.nnz - 1)
        words, times = counts.indices[entries], counts.data[entries] * (np.arange(width) < lengths[alike, None])
        for start in range(0, len(alike), step):
            some = slice(start, start + step)
            shares[alike[some]] = _inferred(chances.take(words[some], axis=0), times[some])
    return shares


def main_topics(shares: np.ndarray) -> np.ndarray:
    """A_DOCUMENT columns: each document's topics, the greatest first, and then NONE."""
    shares, rows = shares.copy(), np.arange(len(shares))
    topics = np.full((len(shares), A_DOCUMENT), NONE, np.int16)
    for place in range(min(A_DOCUMENT, shares.shape[1])):
        best = shares.argmax(axis=1)
        topics[:, place] = np.where(shares[rows, best] > (LEAST_SHARE if place else 0), best, NONE)
        shares[rows, best] = 0
    return topics


def _inferred(chances: np.ndarray, times: np.ndarray) -> np.ndarray:
    """`chances` is documents by words by topics, and `times` documents by words."""
    weights = expected = np.ones((len(chances), chances.shape[2]), np.float32)
    for _ in range(STEPS):
        ratios = times / (chances @ weights[:, :, None])[:, :, 0]
        expected = weights * (ratios[:, None, :] @ chances)[:, 0]
        # Close to exp(digamma(x)) (Asuncion et al., 2009), at a fraction of the cost.
        posterior = expected + np.float32(DOCUMENT_PRIOR)
        weights = np.square(np.minimum(posterior, 1)) / 2 + np.maximum(posterior - 1, 0)
    return expected / expected.sum(axis=1, keepdims=True)


def _vocabulary(features: Features, sample: np.ndarray) -> np.ndarray:
    holders = np.zeros(len(features.vocabulary), np.int64)
    for some in np.array_split(sample, 10):
        holders += np.bincount(features.columns[word_entries(features, some)[1]], minlength=len(holders))
    stopped = set(features.terms_of(" ".join(sorted(STOP_WORDS | MAIL_WORDS))))
    usable = np.flatnonzero((holders > 1) & (holders <= max(COMMONEST * len(sample), 50)))
    chosen = []
    for column in usable[np.argsort(-holders[usable], kind="stable")].tolist():
        term = features.vocabulary.term(column).lower()
        # Not numbers, initials, phrases, character n-grams or tokens such as <money>.
        is_word = len(term) > 2 and term.isalpha() if term.isascii() else not {" ", "~"} & set(term)
        if is_word and term not in stopped:
            chosen.append(column)
        if len(chosen) == TERMS:
            break
    return np.sort(np.array(chosen, np.int64))


def _seeded(counts: "csr_array", topics: int) -> np.ndarray:
    """The word counts of k-means clusters. From there LDA needs a few passes, where a random start needs dozens."""
    documents, random = counts.shape[0], np.random.default_rng(SEED)
    lengths, holders = np.diff(counts.indptr), np.bincount(counts.indices, minlength=counts.shape[1])
    rows = counts.copy()
    rows.data *= np.log((1 + documents) / holders[rows.indices]).astype(np.float32)
    rows.data /= np.sqrt(np.add.reduceat(np.square(rows.data), rows.indptr[:-1])).repeat(lengths)
    centres, apart = list[np.ndarray](), np.ones(documents)
    while len(centres) < topics and apart.any():  # Copies of one document never start two topics.
        tried = rows[random.choice(documents, CANDIDATES, p=apart / apart.sum())].toarray()
        left = np.minimum(apart, (0.999 - (rows @ tried.T).T).clip(min=0) ** 2)
        best = left.sum(axis=1).argmin()
        centres.append(tried[best])
        apart = left[best]
    means = np.array(centres)
    for _ in range(SEEDING_PASSES):
        members = np.eye(len(means), dtype=np.float32)[(rows @ means.T).argmax(axis=1)]
        means = unit_rows((rows.T @ members).T)
    # Every word keeps a little of every topic, so that it can move.
    return counts.T @ (0.9 * members + 0.1 / len(means)) + WORD_PRIOR


def _passes_of_many(counts: "csr_array", words: np.ndarray) -> Iterator[np.ndarray]:
    from scipy.special import digamma
    from sklearn.decomposition import LatentDirichletAllocation

    # With no decay, and the whole sample as its batch, each partial fit is one pass of the batch method.
    lda = LatentDirichletAllocation(
        words.shape[1],
        doc_topic_prior=DOCUMENT_PRIOR,
        topic_word_prior=WORD_PRIOR,
        learning_decay=0,
        batch_size=counts.shape[0],
        total_samples=counts.shape[0],
        max_doc_update_iter=STEPS,
        random_state=SEED,
    )
    counts = counts.astype(np.float64)  # In single precision, its smallest terms are slow to multiply.
    lda.partial_fit(counts[:1])
    lda.components_ = np.ascontiguousarray(words.T, np.float64)
    lda.exp_dirichlet_component_ = np.exp(digamma(lda.components_) - digamma(lda.components_.sum(axis=1))[:, None])
    for _ in range(PASSES):
        yield lda.partial_fit(counts).components_.T


def _passes_of_few(counts: "csr_array", words: np.ndarray) -> Iterator[np.ndarray]:
    ratios, documents = counts.copy(), np.arange(counts.shape[0]).repeat(np.diff(counts.indptr))
    for _ in range(PASSES):
        chances = _normalised(words)
        shares = shares_of(counts, chances)
        ratios.data = counts.data / (shares @ chances.T)[documents, counts.indices]
        yield (words := chances * (ratios.T @ shares) + WORD_PRIOR)


def _normalised(words: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(words / words.sum(axis=0), np.float32)
