"""From what was typed between spaces or quotes to the words that it stands for."""

import re

from apps.search.core.nodes import Match, QueryError, Word
from apps.search.core.patterns import check_regex, never_in_a_word
from apps.search.core.words import spaced

MOST_DIFFERENCES = 3

# Other systems' operators. Read as punctuation, each would quietly mean something else.
_FOREIGN = {
    r"(w|pre|near)?/(s|p|seg|sent|para)": "There is no search by sentence or paragraph. Use a distance, such as w/25.",
    r"(w|pre|near)/.*|near(\d+|/)|w\\\d+|\d+/w": "A distance is written as w/5 or pre/5, with a space on each side.",
    r"&&|\|\|?": "Write AND or OR.",
    r"-[^\W\d].*": "To leave a word out, write NOT before it. To search for it as it stands, put it in quotes.",
    r"\+[^\W\d].*": "To require a word, write AND before it. To search for it as it stands, put it in quotes.",
    r".*~\d+": "Write ~ alone for a word's other forms, % for a misspelling, or w/5 for words near each other.",
    r"andany|xfirstword|xlastword": "That operator is not supported. To search for the word, put it in quotes.",
}


def bare_words(typed: str, start: int) -> list[Word]:
    for pattern, advice in _FOREIGN.items():
        if re.fullmatch(pattern, typed, re.IGNORECASE):
            raise QueryError(advice, start, start + len(typed))
    return _words(typed, start)


def quoted_words(typed: str, start: int) -> list[Word]:
    return [word for piece in re.finditer(r"\S+", typed[1:-1]) for word in _words(piece[0], start + 1 + piece.start())]


def regex_word(pattern: str, start: int, end: int) -> Word:
    if fault := check_regex(pattern):
        raise QueryError(f"That is not a regular expression that can be used: {fault}.", start, end)
    if piece := never_in_a_word(pattern):
        advice = "A regular expression matches one word, without accents. Write ===-==-==== or /colou?r/ /[0-9]+/."
        raise QueryError(f"No word has “{piece}” in it. {advice}", start, end)
    return Word(pattern, Match.REGEX)


def unquoted(typed: str) -> str:
    return re.sub(r'\\(["“”„\\])', r"\1", typed[1:-1])


def _words(typed: str, start: int) -> list[Word]:
    end = start + len(typed)
    if typed.startswith("##"):
        return [regex_word(typed[2:], start, end)]
    rooted = re.sub(r"(?<=[\w?])!+(?![\w!])|[＊∗]", "*", typed)
    stemmed = bool(re.search(r"\w~[,;.'’]*$", rooted))
    pieces = re.split(r"([*?=%])", rooted)
    pieces[::2] = [spaced(piece).decode() for piece in pieces[::2]]
    words = [word for text in "".join(pieces).split() for word in _word(text, start, end)]
    if stemmed and words:
        if words[-1].match is not Match.EXACT:
            raise QueryError("A word can have ~ or a wildcard, not both.", start, end)
        words[-1] = Word(words[-1].text, Match.STEM)
    return words


def _word(text: str, start: int, end: int) -> list[Word]:
    if not re.search(r"[^\d%*?=]", text) and "%" in text:  # As in 50%.
        return [word for piece in text.split("%") if piece for word in _word(piece, start, end)]
    if "%" in text:
        if re.search(r"[*?=]", text):
            raise QueryError("A word can have % or a wildcard, not both.", start, end)
        if text.count("%") > MOST_DIFFERENCES:
            raise QueryError(f"A word can have up to {MOST_DIFFERENCES} of %.", start, end)
        return [Word(text, Match.FUZZY)]
    return [Word(re.sub(r"\*+", "*", text), Match.WILDCARD) if re.search(r"[*?=]", text) else Word(text)]
