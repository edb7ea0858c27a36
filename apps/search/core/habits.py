"""Other systems' syntax among adjacent words. Read as part of a phrase, each would quietly find far too little."""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

from lark import Token

from apps.search.core.nodes import QueryError

_AS_WORDS = "To search for it as it stands, put the whole phrase in double quotes."
_DISTANCE = "A distance is written as w/5 or pre/5, with a space on each side."
# Over a run of words in which each character of what is in quotes or parentheses is a quotation mark.
_HABITS = {
    r"(?i)(?<=\s)(\+\d{1,3}|(n|p|within|adj)/\d+|(pre|adj)\d+)(?=\s+[^\s\d])|(?<=\s)/\d+[^\W\d]+": _DISTANCE,
    r"(?i)([!*]|[^\W\d]{4})w?/\d{1,2}(?=\s+\S)": _DISTANCE,
    r"(?i)(?<=\s)within\s+[^\W\d]+\s+words\s+of(?=\s+\S)": _DISTANCE,
    r'(?<=[a-z*!"]\s)(NEAR|ADJ)(?=\s+\S)': _DISTANCE,
    r"(?i)(?<=\s)(and/or|(and|but)[-_]?not|xor)(?=\s+\S)": "Write OR, AND or AND NOT.",
    r"(?<=\s)(OR|AND|NOT)[,;.]": "An operator has a space on each side.",
    r'\|+|&&|(?<=[*!~"]\s)&(?=\s)|(?<=\s)&(?=\s+("|\w+[*!~]))': "Write AND or OR.",
    r'(?<=[*!~"])[,;](?=\s*[\w"])|[,;](?=\s*")': "Join the terms of a list with OR.",
    r'(?<=[^\d\s]\s)%(?=\s+\S)|(?<!\S)([-!–−](?=")|[!–−](?=[^\W\d]))': "To leave something out, write NOT before it.",
    r'(?<=")[*!~%]+(?![\w*!~%])': "This goes at the end of a word, inside the quotes or parentheses.",
    r"\^[\d.]+(?!\S)": "Words cannot be given weights here.",
    r'(?i)(?<!\S)atleast\d+(?=\s*")': "That operator is not supported.",
}
_COMPARISON = re.compile(r'(?<!\S)([^\W\d]+)(\s*[<>]|\s*=(?!=)|\s+contains\s|(?<=date)(?="))', re.IGNORECASE)
_QUOTED_DISTANCE = re.compile(r"(?<=\s)(w|pre)/\d+(?=\s)", re.IGNORECASE)
_CLOSING = {
    **dict.fromkeys("'‘`", r"(?<=\S)['’](?![^\s),;.])"),
    **{pair[0]: re.escape(pair[1]) for pair in ("[]", "{}", "（）", "«»", "″″", "＂＂")},
}
_OPENING = re.compile(rf"(?<!\S)[{re.escape(''.join(_CLOSING))}]")


def check_run(text: str, children: Sequence[Any], is_field: Callable[[str], bool]) -> None:
    """`children` are the tokens and groups of `text` that would be read as one phrase."""
    places: list[Any] = [child if isinstance(child, Token) else child.meta for child in children]
    start, end = places[0].start_pos, places[-1].end_pos
    run = ""
    for child, place in zip(children, places, strict=True):
        run += " " * (place.start_pos - start - len(run))
        is_bare = _is(child, "WORD") and not child.startswith("##")
        run += child if is_bare else '"' * (place.end_pos - place.start_pos)

    def refusal(found: re.Match[str], advice: str) -> QueryError:
        return QueryError(f"{advice} {_AS_WORDS}", start + found.start(), start + found.end())

    for pattern, advice in _HABITS.items():
        if found := re.search(pattern, run):
            raise refusal(found, advice)
    for found in _COMPARISON.finditer(run):
        if is_field(found[1]):
            raise refusal(found, "A field is followed by a colon, as in subject:gas or date:>=2001.")
    for found in {found[0]: found for found in _OPENING.finditer(run)}.values():
        closed = re.compile(_CLOSING[found[0]]).search(text, start + found.end())
        if closed and closed.start() >= end:  # So an operator stands inside it.
            raise refusal(found, "Only ( ) makes a group, and only double quotes make an operator a plain word.")
    if sum("\n" in text[a.end_pos : b.start_pos] for a, b in pairwise(places)) > 1:
        raise QueryError(f"Put OR between the lines of a list. {_AS_WORDS}", start, end)
    for quoted in (child for child in children if _is(child, "QUOTED")):
        if found := _QUOTED_DISTANCE.search(quoted):
            advice = "A distance does not work inside quotes. Leave them out or, to search for it, leave out the slash."
            raise QueryError(advice, quoted.start_pos + found.start(), quoted.start_pos + found.end())
    for one, other, place in zip(children, children[1:], places[1:], strict=False):
        if _is(one, "QUOTED") and _is(other, "QUOTED") and " " in one + other:
            raise QueryError("Put AND, OR or w/5 between two phrases.", place.start_pos, place.end_pos)
        if _is(one, "WORD") and one.startswith("##") and text[one.end_pos] == "(":
            raise QueryError("Put this regular expression in quotes.", one.start_pos, place.end_pos)


def _is(child: Any, kind: str) -> bool:
    return isinstance(child, Token) and child.type == kind
