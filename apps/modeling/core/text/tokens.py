"""Amounts of money, dates and numbers, each replaced by one token, and the ends of sentences."""

import re
from collections.abc import Callable

from apps.modeling.core.preparation import Preparation

# In the text a token is a Unicode noncharacter, so that nothing anyone writes is taken for one.
MARKS = {"money": "\ufdd0", "dates": "\ufdd1", "numbers": "\ufdd2"}
NAMES = {MARKS["money"]: "<money>", MARKS["dates"]: "<date>", MARKS["numbers"]: "<number>"}

# Each pattern starts only where a run of digits does, and never steps back in one: time is linear in the text.
_START, _END = r"(?<![a-z\d])", r"(?![a-z\d])"
_FIGURE = r"\d++(?:[.,'\u00a0\u202f]\d++){0,8}+"
_SIZE = rf"(?:\s?(?:thousand|million|billion|trillion|mm|bn|[kmb]){_END})?"
_SIGN, _CODE = "[$€£¥₹₩₽]", "(?:usd|eur|gbp|jpy|chf|cad|aud|cny|inr)"
_MONTH = (
    "(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?"
    "|nov(?:ember)?|dec(?:ember)?)"
)
_DAY, _YEAR = r"(?:3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th)?", r"(?:19|20)\d\d"
_PATTERNS = {
    "money": (
        rf"(?=[\d$€£¥₹₩₽uegjcai])(?:(?:{_SIGN}|{_START}(?:{_CODE}|us\$))\s?\.?{_FIGURE}{_SIZE}"
        rf"|{_START}{_FIGURE}{_SIZE}\s?(?:{_SIGN}(?!\s?\.?\d)|[円元]|(?:{_CODE}|dollars?|euros?|cents?|yen){_END}))"
    ),
    "dates": (
        rf"(?=[\djfmasond]){_START}(?:{_YEAR}(?P<iso>[-/.])\d\d?(?P=iso)\d\d?|{_YEAR}年\d\d?月(?:\d\d?日)?"
        rf"|\d\d?(?P<local>[-/])\d\d?(?P=local)(?:{_YEAR}|\d\d)|\d\d?\.\d\d?\.{_YEAR}"
        rf"|{_DAY}-{_MONTH}-(?:{_YEAR}|\d\d)|{_DAY}\s(?:of\s)?{_MONTH}(?:\.?,?\s{_YEAR})?"
        rf"|{_MONTH}\.?\s{{1,2}}(?:{_YEAR}|{_DAY}(?:,?\s{_YEAR})?)){_END}"
    ),
    "numbers": rf"(?=\d){_START}{_FIGURE}{_END}",
}
_FINDERS = {kind: re.compile(pattern, re.IGNORECASE) for kind, pattern in _PATTERNS.items()}
_STRAY_MARKS = re.compile(f"[{''.join(NAMES)}]")

# A full stop after an abbreviation ends a sentence too: that loses a phrase, and never invents one.
_SENTENCE_END = re.compile(r"""[.!?…]["'”’)\]]{0,3}(?!\S)|[。！？؟।\f\u2029]|\n[ \t\r>]*+\n""")


def marked(text: str, preparation: Preparation, seen: Callable[[str, str], None] | None = None) -> str:
    """The text with a mark for each thing that the preparation makes a token of. `seen` gets each token and thing."""
    kinds = [kind for kind in MARKS if getattr(preparation, kind)]
    if kinds and not text.isascii():
        text = _STRAY_MARKS.sub(" ", text)
    for kind in kinds:
        if seen:
            for found in _FINDERS[kind].finditer(text):
                seen(NAMES[MARKS[kind]], found[0])
        text = _FINDERS[kind].sub(f" {MARKS[kind]} ", text)
    return text


def sentences(text: str) -> list[str]:
    return _SENTENCE_END.split(text)
