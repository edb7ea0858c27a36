"""Words to build rules from: the vocabulary by prefix, and those that best separate the coding so far."""

from dataclasses import dataclass

from pyroaring import BitMap

from apps.search.core.nodes import Word
from apps.search.core.suggesting import correlation, separating
from apps.search.core.vocabulary import words_starting
from apps.search.core.words import spaced
from apps.search.models import RuleBase
from apps.search.searching import Searcher
from apps.search.terms.coded import coded_in, sample_texts
from apps.search.terms.reports import documents_in

WORDS_A_PAGE = 25
SEPARATING = 10  # Of each kind, from twice as many that a sample nominates.
CODED_READ = 400


@dataclass(frozen=True)
class Entry:
    query: str
    documents: int
    relevant: int
    not_relevant: int
    speaks_for: bool  # Or against relevance, by the coding so far.


class Words:
    """Counts are of documents in the rule base's scope, and are exact."""

    def __init__(self, base: RuleBase) -> None:
        self.searcher = Searcher(base.matter, supervises=True)
        self.scope = documents_in(self.searcher, base.scope)
        self.coded = coded_in(base.field, self.scope)

    def starting(self, prefix: str, after: str = "") -> tuple[list[Entry], str]:
        """A page of them, and the `after` of the next page if there is one."""
        roots = spaced(prefix.encode(errors="replace").decode()).decode().split() or [""]
        words = words_starting(self.searcher.index, roots[0], after=after, most=WORDS_A_PAGE + 1)
        entries = [entry for word in words[:WORDS_A_PAGE] if (entry := self._entry(word)).documents]
        return entries, words[-2] if len(words) > WORDS_A_PAGE else ""

    def separating(self) -> list[Entry]:
        """Those for relevance, then those against, each with the strongest first."""
        if not all(self.coded):
            return []

        def texts(documents: BitMap) -> list[list[str]]:
            return [zones for _, zones in sample_texts(self.searcher.matter, documents, CODED_READ)]

        pro, contra = separating(texts(self.coded.relevant), texts(self.coded.not_relevant), 2 * SEPARATING)
        entries = sorted(map(self._entry, pro + contra), key=lambda e: -abs(self._lean(e.relevant, e.not_relevant)))
        return [e for side in (True, False) for e in [e for e in entries if e.speaks_for == side][:SEPARATING]]

    def _entry(self, word: str) -> Entry:
        query = str(Word(word))
        self.searcher.forget()
        hits = self.searcher.search(f'"{word}"').documents & self.scope
        relevant, not_relevant = map(hits.intersection_cardinality, self.coded)
        return Entry(query, len(hits), relevant, not_relevant, self._lean(relevant, not_relevant) >= 0)

    def _lean(self, relevant: int, not_relevant: int) -> float:
        return correlation(relevant, len(self.coded.relevant), not_relevant, len(self.coded.not_relevant))


def phrase_query(selected: str) -> str:
    """Text from a document as a phrase. None of its punctuation is taken for an operator."""
    words = spaced(selected).decode().split()
    return f'"{" ".join(words)}"' if words else ""
