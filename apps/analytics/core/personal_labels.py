"""Values that only a label gives away, in the words before them or at the head of their column.

The text is in small ASCII letters.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any

from apps.analytics.core import personal_numbers as numbers
from apps.analytics.core.personal_numbers import ENDS, GAP, Claim, digits_of

LONGEST_HEADING = 40

_NUMBER = r"(?:number|num|nbr|no)s?"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\.?"
_DAY, _YEAR = r"(?:[12][0-9]|3[01]|0?[1-9])", r"(?:(?:18|19|20)[0-9]{2}|'?[0-9]{2})"
_ORDINAL, _BETWEEN = rf"{_DAY}(?:st|nd|rd|th)?", rf"(?:,?{GAP}|[-/,])"
_DATE = (
    rf"(?:19|20)[0-9]{{2}}[-/.]?[01]?[0-9][-/.]?{_DAY}(?<=[0-9/.-]{{8}})|{_DAY} ?[-/. ] ?{_DAY} ?[-/. ] ?{_YEAR}"
    rf"|{_MONTH}{_BETWEEN}?{_ORDINAL}{_BETWEEN}{_YEAR}|{_ORDINAL}(?: of)?{_BETWEEN}?{_MONTH}{_BETWEEN}?{_YEAR}"
    rf"|[0-3][0-9][0-3][0-9](?:19|20)[0-9]{{2}}"
)
# What may stand between a label and its value: punctuation, a hint in brackets, whose it is, and a few small words.
_LEAD = (
    rf"(?:[-\s:#.=*_>,\"'|)]|\([^()0-9\n]{{1,24}}\)|(?:{_NUMBER}|is|was|are|on|the|at|me|as follows)(?![a-z])"
    r"|(?:for|of)(?: [a-z.']{1,20}){1,4}?(?: is|:)){0,40}+"
)


@dataclass(frozen=True)
class Labelled:
    label: str
    value: str
    holds: Callable[[str], bool] = bool
    lead: str = _LEAD


def _is_account(typed: str) -> bool:
    is_date = re.fullmatch(r"[0-9]{1,2}-[0-9]{1,2}-[0-9]{2,4}|(19|20)[0-9]{2}(-[0-9]{1,4}){1,2}", typed)
    return 5 <= len(digits_of(typed)) <= 24 and not is_date and not re.search(r"^(1-)?8(00|88|77|66)-...-....$", typed)


_RULES = {
    "ssn": Labelled(
        rf"ssns?|s\.s\.n|s\.?s\.? ?#|s\.?s\.? {_NUMBER}|soc(?:ial|\.)?[\s_]+sec(?:urity)?|social ?#|my social|itin",
        r"[0-9]{3}[-. /]?[0-9]{2}[-. /]?[0-9]{4}",
        lambda typed: numbers.is_ssn(digits_of(typed)),
    ),
    "card": Labelled(
        r"card|visa|mastercard|amex|american express|cc ?#",
        r"[0-9](?:[-. ]?[0-9]){12,18}",
        lambda typed: numbers.is_card(digits_of(typed)),
    ),
    "routing": Labelled(
        r"aba|a\.b\.a|routing(?: ?(?:/|and|&)? ?transit)?|rtn|transit|fedwire",
        r"[0-9](?:[-. ]?[0-9]){8}",
        lambda typed: numbers.is_routing_number(digits_of(typed)),
    ),
    "account": Labelled(
        rf"account|acct|acc't|acc|a/c|(?:checking|savings) ?(?:#|{_NUMBER})",
        r"(?:[a-z]{1,3}-?)?[0-9]+(?:-[0-9]+|\.[0-9]{3,}| [0-9]{2,}(?![/:,.]?[0-9a-z]))*+",
        _is_account,
        # Not past the end of a sentence or a paragraph: "account" is a common word.
        rf"(?:(?<!account)\.)?(?:[- \t:#=*_\"'|(]|\n(?![> ]*\n)>*|(?:{_NUMBER}\.?|is)(?![a-z])){{0,40}}+",
    ),
    "birth": Labelled(
        r"dob|d\.o\.b|d/o/b|date[\s_]+of[\s_]+birth|birth[\s_]?date|birthday|b-?day|born",
        _DATE,
        lead=rf"(?: in [a-z ,.]{{2,40}}? on)?(?:[ ,]*(?:on )?[a-z]{{3,6}}day)?{_LEAD}",
    ),
    "phone": Labelled(
        r"(?:tele|cell ?)?phone|tel|ph|fax|facsimile|cell|mobile|mob|pager|call",
        r"0[0-9]{1,4}\)?(?:[-. ]?[0-9]){6,11}"
        r"|1?[2-9][0-9]{2}[-. ]?[2-9][0-9]{2}[-. ]?[0-9]{4}|[2-9][0-9]{2}[-. ][0-9]{4}",
        lambda typed: len(digits_of(typed)) >= (10 if typed.startswith("0") else 7),
        rf"{_LEAD}\(?",
    ),
}


def by_label(text: str) -> Iterator[Claim]:
    patterns, separator = _patterns(), ""
    for found in patterns.any_label.finditer(text.encode()):
        start = found.start() + (text[found.start()] == "_")  # As in employee_ssn, where \b sees one word.
        if not (label := patterns.label.match(text, start)) or not (kind := label.lastgroup):
            continue
        if kind == "iban":
            yield from numbers.iban_at(text, label.end())
        elif (value := patterns.following[kind].match(text, label.end())) and _RULES[kind].holds(value[1]):
            yield *value.span(1), kind
        separator = separator or _separator_around(text, start)
    if separator:
        yield from _in_columns(text, separator)


@dataclass(frozen=True)
class _Patterns:
    any_label: Any
    label: re.Pattern[str]
    heading: re.Pattern[str]
    following: dict[str, re.Pattern[str]]
    cell: dict[str, re.Pattern[str]]


@cache
def _patterns() -> _Patterns:
    import re2

    named = "|".join(f"(?P<{kind}>{rule.label})" for kind, rule in _RULES.items())
    return _Patterns(
        # RE2 goes through a text for all the labels in a twentieth of the time that `re` takes.
        re2.compile(rf"(?:\b|_)(?:iban|{'|'.join(rule.label for rule in _RULES.values())})(?:[^a-z]|$)".encode()),
        re.compile(rf"(?:{named})(?![a-z])|(?P<iban>iban{_LEAD})"),
        re.compile(rf"[ \"]*(?:[a-z']+[ _]){{0,2}}?(?:{named})[ _.]*(?:{_NUMBER}|#)?[ .:\"]*"),
        {kind: re.compile(rf"{rule.lead}({rule.value}){ENDS}(?!,[0-9]{{3}}\b)") for kind, rule in _RULES.items()},
        {kind: re.compile(rf"[ \"']*({rule.value})(?:[ t]00:00(?::00)?)?[ \"]*") for kind, rule in _RULES.items()},
    )


def _separator_around(text: str, start: int) -> str:
    """What parts the cells of a table, if the label here is a heading by itself."""
    left = max(start - LONGEST_HEADING, 0)
    before = re.split(r"([\t,;|\n\f])", text[left:start])[-2:]
    after = re.split(r"([\t,;|\n\f])", text[start : start + LONGEST_HEADING], maxsplit=1)
    if len(after) == 1 or not _patterns().heading.fullmatch(before[-1] + after[0]):
        return ""
    return next((each for each in (after[1], before[0]) if each in ("\t", ",", ";", "|")), "")


def _in_columns(text: str, separator: str) -> Iterator[Claim]:
    patterns, kinds, width = _patterns(), dict[int, str](), 0
    parted = re.escape(separator)
    cell_pattern = re.compile(rf"(?:^|(?<={parted}))(?:\"[^\"]*\"(?={parted}|$)|[^{parted}]*)")
    for line in re.finditer(r"[^\n\f]+|\f", text):
        if line[0] == "\f":  # Another sheet.
            kinds = {}
        if separator not in line[0]:
            continue
        cells = list(cell_pattern.finditer(line[0]))
        short = ((place, cell[0]) for place, cell in enumerate(cells) if len(cell[0]) <= LONGEST_HEADING)
        headings = {
            place: found.lastgroup or "" for place, cell in short if (found := patterns.heading.fullmatch(cell))
        }
        # A row of data may have a word such as "Checking" or "Visa" in it.
        if headings and not any(len(digits_of(cell[0])) > 4 for cell in cells):
            kinds, width = headings, len(cells)
        elif separator == "\t" or len(cells) == width:
            for place, cell in enumerate(cells):
                if (kind := kinds.get(place)) and (value := patterns.cell[kind].fullmatch(cell[0])):
                    start = line.start() + cell.start() + value.start(1)
                    yield from [(start, start + len(value[1]), kind)] * _RULES[kind].holds(value[1])
                # A spreadsheet drops the noughts from the front of a number.
                elif kind in ("ssn", "routing") and re.fullmatch("[0-9]{7,8}", cell[0]):
                    start = line.start() + cell.start()
                    yield from [(start, start + len(cell[0]), kind)] * _RULES[kind].holds(cell[0].zfill(9))
