"""From terms back to the words that they were made of, under any preparation."""

from collections import defaultdict
from collections.abc import Mapping

from apps.modeling.core.text import tokens
from apps.modeling.core.text.tokeniser import Tokeniser


def credit_words(tokeniser: Tokeniser, text: str, worth: Mapping[str, float]) -> dict[str, float]:
    """What each word of the text, in lower case, has of the terms' `worth`.

    A phrase's is shared among its words. A token's goes to what it stands for, such as "$5 million".
    """
    held: dict[str, dict[str, float]] = defaultdict(dict)  # By word, then by term: a repeat adds nothing.

    def hold(word: str, term: str, share: float = 1) -> None:
        if term in worth:
            held[word.lower()][term] = worth[term] * share

    stands_for: dict[str, list[str]] = defaultdict(list)
    kept = tokeniser.without_boilerplate(text)
    cleaned = tokens.marked(kept, tokeniser.preparation, lambda token, found: stands_for[token].append(found))
    pairs_of: dict[bytes, list[tuple[str, str]]] = {}
    for piece in tokeniser.pieces(cleaned):
        for chunk in set(piece).difference(pairs_of):
            pairs_of[chunk] = [(word, term) for word in tokeniser.words(chunk) if (term := tokeniser.term(word))]
            for word, term in pairs_of[chunk]:
                hold(word, term)
            for run, gram in tokeniser.grams_by_run(chunk):
                hold(run, gram)
        pairs = [pair for chunk in piece for pair in pairs_of[chunk]]
        for size in range(2, tokeniser.preparation.word_ngrams + 1):
            for start in range(len(pairs) - size + 1):
                if (phrase := " ".join([term for _, term in pairs[start : start + size]])) in worth:
                    for word, _ in pairs[start : start + size]:
                        hold(word, phrase, 1 / size)
    credits = {word: sum(terms.values()) for word, terms in held.items()}
    for token, found in stands_for.items():
        if token in credits:
            distinct = list(dict.fromkeys(each.lower() for each in found))
            credits |= dict.fromkeys(distinct, credits.pop(token) / len(distinct))
    return credits
