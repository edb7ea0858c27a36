"""A search by likeness with a page of its results, and the terms that go with it. The page and the API call these."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from django.db.models.functions import Left
from pyroaring import BitMap

from apps.analytics.concepts.asking import Likeness, likeness_to_document, likeness_to_text
from apps.analytics.concepts.filters import at_least, with_least
from apps.analytics.core.concepts import word_entries
from apps.analytics.core.likeness import nearest
from apps.analytics.core.related import distinct, related_terms
from apps.documents.core.bitmaps import numbers_in
from apps.documents.models import Document
from apps.matters.access import Access
from apps.matters.errors import Refusal
from apps.matters.readings import record_search
from apps.modeling.core.insight.likeness import affordable
from apps.search.core.nodes import Filter, Match, Not, Or, Phrase, Query, Word, Words, written
from apps.search.core.words import spaced
from apps.search.listing.columns import Row
from apps.search.listing.excerpts import Excerpt, excerpts_of
from apps.search.listing.results import PAGE_SIZE, table_for
from apps.search.searching import Searcher

MOST_WORDS = 12  # A longer text is a passage: nearly every document has some word of it.
COUNTED = 500
TERMS, TERM_CANDIDATES, TERM_DOCUMENTS, TERM_OPENING = 12, 3000, 60, 4000


@dataclass(frozen=True)
class Asked:
    text: str = ""
    like: str = ""  # A document's id, in place of a text.
    within: str = ""  # A query.
    least: int | None = None
    lacking: bool = False  # Only those with none of the text's words.


class Result(NamedTuple):
    row: Row
    excerpt: Excerpt
    likeness: int
    lacks_words: bool | None  # None for a passage or a document.


@dataclass(frozen=True)
class Answer:
    query: str  # It finds the same on the Search page.
    count: int
    words: list[str]
    unknown: bool  # No document has any word of the text.
    counted: int  # Of so many of the most alike,
    lacking: int | None  # these have none of the words.
    results: list[Result]


class RelatedTerm(NamedTuple):
    term: str  # As a query.
    is_phrase: bool
    hits: int
    new: int | None  # Those that have none of the words asked for.


def find_alike(access: Access, asked: Asked, *, offset: int = 0, limit: int = PAGE_SIZE) -> Answer:
    """Raises a Refusal. The search is recorded in the audit log."""
    table = table_for(access)
    searcher = table.searcher
    found = _likeness(searcher, asked)
    words = _words(asked, found)
    documents, query = _narrowed(searcher, asked, found)
    numbers = numbers_in(documents)
    best = numbers[nearest(found.scores[numbers], max(offset + limit, COUNTED))]
    rows = table.rows(best[offset : offset + limit].tolist(), [])
    shown = np.array([row.document.number for row in rows], np.int64)
    excerpts = excerpts_of(searcher.index, words or _telling(found), [row.document for row in rows])
    lacks = _lack_words(found, shown).tolist() if words else [None] * len(rows)
    counted = affordable(found.space.features, best[:COUNTED])
    record_search(access, query, count=len(documents), families=False, sort="relevance", offset=offset)
    likenesses = np.rint(found.scores[shown] * 100).astype(int).tolist()
    return Answer(
        query=query,
        count=len(documents),
        words=list(found.words.values()) if words else [],
        unknown=not len(found.terms.columns),
        counted=len(counted),
        lacking=int(_lack_words(found, counted).sum()) if words else None,
        results=list(map(Result, rows, excerpts, likenesses, lacks)),
    )


def find_terms(access: Access, asked: Asked) -> list[RelatedTerm]:
    """Words, then phrases. Their hits are in the whole matter, as a search-term report without a scope counts them."""
    searcher = table_for(access).searcher
    found = _likeness(searcher, asked)
    numbers = numbers_in(_narrowed(searcher, asked, found)[0])
    best = numbers[nearest(found.scores[numbers], TERM_CANDIDATES)]
    kept = distinct(found.space.vectors(best), TERM_DOCUMENTS)
    documents = Document.objects.numbered(access.matter, (best[kept] if len(kept) > 4 else best[:20]).tolist())
    texts = documents.order_by("pk").values_list("subject", Left("text__content", TERM_OPENING))
    words, phrases = related_terms(found.space.concepts, found.terms, map("\n\n".join, texts), TERMS)
    own = searcher.evaluation.documents(typed) if (typed := _words(asked, found)) else None
    listed = []
    for term in (*words, *phrases):
        if (search := _search_for(term)) and (hits := searcher.evaluation.documents(search)):
            listed.append(RelatedTerm(str(search), " " in term, len(hits), None if own is None else len(hits - own)))
    return listed


def _likeness(searcher: Searcher, asked: Asked) -> Likeness:
    if asked.text and asked.like:
        raise Refusal("Give a text or a document, not both.")
    return likeness_to_document(searcher, asked.like) if asked.like else likeness_to_text(searcher, asked.text)


def _narrowed(searcher: Searcher, asked: Asked, found: Likeness) -> tuple[BitMap, str]:
    documents = at_least(found.scores, asked.least) & searcher.index.documents
    parts = [str(Filter("like" if asked.like else "concept", with_least(asked.like or asked.text, asked.least)))]
    if (within := searcher.search(asked.within) if asked.within.strip() else None) and within.query:
        documents &= within.documents
        parts.append(str(within.query))
    if asked.lacking and (words := _words(asked, found)):
        documents -= searcher.evaluation.documents(words)
        parts.append(written(Not(words)))
    return documents, " AND ".join(parts)


def _words(asked: Asked, found: Likeness) -> Query | None:
    """The text's words in any form, if it is short enough to have been meant as words."""
    return None if asked.like or len(found.words) > MOST_WORDS else _any_of(list(found.words.values()))


def _telling(found: Likeness) -> Query | None:
    """For marking snippets."""
    heaviest = found.terms.columns[np.argsort(-found.terms.weights, kind="stable")].tolist()
    return _any_of([found.words[column] for column in heaviest if column in found.words][:MOST_WORDS])


def _any_of(words: list[str]) -> Query | None:
    searches = [search for word in words if (search := _search_for(word, Match.STEM))]
    return Or(tuple(searches)) if len(searches) > 1 else next(iter(searches), None)


def _search_for(term: str, match: Match = Match.EXACT) -> Words | None:
    words = spaced(term).decode().split()
    if len(words) > 1:
        return Words(Phrase(tuple(map(Word, words))))
    return Words(Word(words[0], match)) if words else None


def _lack_words(found: Likeness, numbers: np.ndarray) -> np.ndarray:
    """Of the subject and text, in any form that has the same stem."""
    features = found.space.features
    lengths, entries = word_entries(features, features.rows[numbers])
    owners = np.arange(len(numbers)).repeat(lengths)[np.isin(features.columns.take(entries), list(found.words))]
    return np.bincount(owners, minlength=len(numbers)) == 0
