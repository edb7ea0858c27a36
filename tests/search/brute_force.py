"""The meaning of a query, worked out word by word and pair by pair, with none of the index's code."""

import re
from functools import cache

import Stemmer

from apps.search.core.nodes import ANY_WORD, And, Choice, Match, Near, Not, Or, Phrase, Word

SEARCHED = {"": ("text", "subject", "name", "from", "to", "cc", "bcc"), "participant": ("from", "to", "cc", "bcc")}
stem = Stemmer.Stemmer("english").stemWord


def matches(query, document):
    """`document` has a list of words for each field."""
    if isinstance(query, And):
        return all(matches(part, document) for part in query.parts)
    if isinstance(query, Or):
        return any(matches(part, document) for part in query.parts)
    if isinstance(query, Not):
        return not matches(query.part, document)
    return any(hits(query.span, document.get(field, [])) for field in SEARCHED.get(query.field, [query.field]))


def hits(span, words):
    """The first and last position of each."""
    if isinstance(span, Word):
        meant = {word for word in set(words) if span == ANY_WORD or stands_for(span, word)}
        return {(place, place) for place, word in enumerate(words) if word in meant}
    if isinstance(span, Choice):
        return set().union(*(hits(option, words) for option in span.options))
    if isinstance(span, Phrase):
        found = hits(span.parts[0], words)
        for part in span.parts[1:]:
            then = hits(part, words) if found else ()
            found = {(first, end) for first, last in found for start, end in then if start == last + 1}
        return found
    assert isinstance(span, Near)
    left, right = hits(span.left, words), hits(span.right, words)

    def precedes(one, other):
        return 0 < other[0] - one[1] <= span.distance

    pairs = [(a, b) for a in left for b in right if precedes(a, b) or (not span.ordered and precedes(b, a))]
    return left - {a for a, _ in pairs} if span.negated else {hit for pair in pairs for hit in pair}


@cache
def stands_for(pattern, word):
    text = pattern.text
    if pattern.match is Match.EXACT:
        return word == text
    if pattern.match is Match.STEM:
        return stem(word) == stem(text)
    if pattern.match is Match.FUZZY:
        root = text.split("%")[0] if text.rstrip("%").count("%") else ""
        return word.startswith(root) and differences(text.replace("%", ""), word) <= text.count("%")
    if pattern.match is Match.WILDCARD:
        text = text.replace("*", ".*").replace("?", ".").replace("=", "[0-9]")
    return bool(re.fullmatch(text, word))


def differences(one, other):
    row = list(range(len(other) + 1))
    for i, letter in enumerate(one, 1):
        above, row = row, [i]
        for j, theirs in enumerate(other, 1):
            row.append(min(above[j] + 1, row[-1] + 1, above[j - 1] + (letter != theirs)))
    return row[-1]
