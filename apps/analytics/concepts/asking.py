"""How alike every document is to a text, or to one document."""

import math
from dataclasses import dataclass

import numpy as np

from apps.analytics.analyses import failure_of
from apps.analytics.concepts.space import NAME, Space, space_of
from apps.analytics.core.concepts import Terms
from apps.analytics.core.likeness import HOLDERS, likeness, nearest
from apps.analytics.core.related import worded
from apps.analytics.scheduling import call_for_analysis, running_job
from apps.documents.core.bitmaps import numbers_in
from apps.documents.models import Document
from apps.matters.errors import Conflict, Refusal
from apps.search.core.evaluation import zones_of
from apps.search.core.nodes import Choice, Word
from apps.search.core.words import spaced
from apps.search.listing.excerpts import text_of
from apps.search.searching import Searcher

LONGEST_TEXT = 50_000
OPENING = 20_000
RARE_WORDS, RARE = 6, math.log(50)  # The idf of a word that one document in fifty has.


class NotAnalysed(Conflict):
    """The concepts are not there yet, or no longer fit the features."""


@dataclass(frozen=True, eq=False)
class Likeness:
    space: Space
    terms: Terms
    words: dict[int, str]  # As the text has them, by column.
    scores: np.ndarray  # From 0 to 1, for each number of the search index.


def likeness_to_text(searcher: Searcher, text: str) -> Likeness:
    if not text.strip():
        raise Refusal("Give some words, or a passage.")
    if len(text) > LONGEST_TEXT:
        raise Refusal(f"The text may have up to {LONGEST_TEXT:,} characters.")
    space = _space(searcher)
    return _likeness(searcher, space, space.concepts.terms_of(text), text)


def likeness_to_document(searcher: Searcher, identifier: str) -> Likeness:
    live = Document.objects.filter(matter=searcher.matter, state=Document.State.LIVE)
    document = live.filter(identifier=identifier.replace("\0", "").strip()).first()
    if not document or not searcher.reaches(document.number):
        raise Refusal(f"No document for review has the id {identifier[:100]!r}.")
    space = _space(searcher)
    if document.number >= space.count:
        raise Refusal(f"{document.identifier} is still being loaded.")
    if not len((terms := space.concepts.terms_in(document.number)).columns):
        raise Refusal(f"{document.identifier} has no words to compare.")
    return _likeness(searcher, space, terms, f"{document.subject} {text_of(document, OPENING)}")


def _space(searcher: Searcher) -> Space:
    matter = searcher.matter
    if space := space_of(matter):
        return space
    if not running_job(matter) and not failure_of(matter, NAME):
        call_for_analysis(matter)
    raise NotAnalysed(f"The concepts are not analysed yet. With no server running, run `analyze {matter.slug}`.")


def _likeness(searcher: Searcher, space: Space, terms: Terms, text: str) -> Likeness:
    words, scores = worded(space.concepts, text), np.zeros(searcher.index.size, np.float32)
    if len(terms.columns):
        cosines = space.cosines(space.concepts.vector_of(terms))
        found = likeness(space.concepts, terms, cosines, _holders(searcher, space, terms, words, cosines))
        scores[: len(found)] = found[: len(scores)]  # During a load, either may be ahead of the other.
    if searcher.confined:  # So that the usual cut is made among what they can reach.
        scores[numbers_in(searcher.index.documents.flip(0, len(scores)))] = 0
    return Likeness(space, terms, words, scores)


def _holders(searcher: Searcher, space: Space, terms: Terms, words: dict[int, str], cosines: np.ndarray) -> np.ndarray:
    """Documents that have the text's most telling rare words, which the concepts may know nothing of."""
    heaviest = terms.columns[np.argsort(-terms.weights, kind="stable")]
    rare = [words[column] for column in heaviest[space.concepts.idf[heaviest] >= RARE].tolist() if column in words]
    sought = [Word(indexed[0]) for word in rare[:RARE_WORDS] if len(indexed := spaced(word).decode().split()) == 1]
    if not sought:
        return np.empty(0, np.int64)
    numbers, hits = searcher.index.count(Choice(tuple(sought)), zones_of("text") | zones_of("subject"))
    numbers, hits = numbers[numbers < space.count], hits[numbers < space.count]
    return numbers[nearest(cosines[numbers] + hits.clip(max=5) / 10, HOLDERS)].astype(np.int64)
