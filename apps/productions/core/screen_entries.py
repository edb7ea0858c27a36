"""The privilege screen's entries, and the queries that look for each. In doubt, a query finds too much."""

import re
from collections.abc import Iterable, Iterator
from enum import StrEnum
from itertools import combinations, product
from typing import NamedTuple

from apps.analytics.core.parties import GENERATIONS, TITLES, name_in
from apps.search.core.words import spaced

HONOURS = TITLES | GENERATIONS | {"esquire", "jd", "llm", "qc", "kc", "atty"}
PARTICLES = frozenset(
    {"van", "von", "de", "del", "della", "der", "den", "di", "da", "dos", "du", "la", "le", "st", "bin", "al", "el"}
)
FIRM_ENDING = r"\b(?:P\.?L\.?L\.?C|L\.?L\.?[PC]|P\.?[CA]|Inc|Ltd|Limited|Corp|GmbH|PLC)\b\.?"

STARTER_TERMS = (
    "privileg*",
    "attorney w/2 client",
    "work product",
    "legal w/3 (advice OR opinion OR analysis OR review OR department OR team)",
    "(advice OR request OR direction OR instruction*) w/4 (counsel OR attorney* OR lawyer*)",
    "(general OR outside OR house OR our) pre/1 counsel",
    "(our OR my OR ask OR asked) pre/2 (attorney* OR lawyer* OR solicitor*)",
    "(ask OR asked OR per OR from OR with OR by) pre/1 legal",
    "(anticipation OR contemplation) w/2 litigation",
    "(litigation OR legal) pre/1 (hold OR strategy)",
    "common interest OR joint defense OR joint defence",
    "esq OR esquire",
)


class Kind(StrEnum):
    ATTORNEY = "attorneys"
    FIRM = "firms"
    TERM = "terms"


class Entry(NamedTuple):
    kind: str
    text: str  # As a line of its list. Read again, it gives the same entry.
    queries: tuple[str, ...]


def attorney(name: str, addresses: Iterable[str]) -> Entry:
    addresses = list(dict.fromkeys(addresses))
    spelt = (each for address in addresses if (each := name_in(address)))
    names = [name, *(f"{each.first} {each.last}" for each in spelt)]
    queries = [*(query for each in names for query in _name_queries(each)), *map(_phrase, addresses)]
    return _entry(Kind.ATTORNEY, name, addresses, queries)


def firm(name: str, domains: Iterable[str]) -> Entry:
    domains = list(dict.fromkeys(domains))
    return _entry(Kind.FIRM, name, domains, [_firm_query(name), *map(_phrase, domains)])


def term(query: str) -> Entry:
    return Entry(Kind.TERM, query, (query,))


def _entry(kind: Kind, name: str, addresses: list[str], queries: list[str]) -> Entry:
    text = " ".join(filter(None, [name, *(f"<{address}>" for address in addresses)]))
    return Entry(kind, text, tuple(dict.fromkeys(filter(None, queries))))


def _words(text: str) -> list[str]:
    return spaced(text).decode().split()


def _phrase(text: str) -> str:
    return f'"{" ".join(words)}"' if (words := _words(text)) else ""


def _name_queries(name: str) -> Iterator[str]:
    """Two of its names near each other, in either order. Without a comma, any of them may be the surname."""
    before, _, after = name.partition(",")
    surnames, given = _parts(before), _parts(after)
    pairs = [*combinations(surnames, 2), *product(surnames, given)]
    if surnames[1:]:  # "Al Gore, Ann Poe" may be two people.
        pairs += combinations(given, 2)
    if not pairs:
        yield from surnames + given or [_phrase(name)]
    distance = max(2, sum("".join(_words(word)) not in HONOURS for word in name.split()) - 1)
    yield from (f" w/{distance} ".join(sorted(pair)) for pair in pairs)


def _parts(name: str) -> list[str]:
    """Each with its other spellings: O'Brien is also OBrien, and Smith-Jones either half."""
    parts = []
    for word in name.split():
        joined = "".join(_words(word))
        is_initials = re.fullmatch(r"(?:[^\W\d]\.)+|[a-zA-Z]", word)
        if joined and not is_initials and joined not in HONOURS:
            halves = [half for half in word.split("-") if len("".join(_words(half))) > 2] or [word]
            options = sorted({_phrase(each) for each in (*halves, joined)})
            parts.append((joined, options[0] if len(options) == 1 else f"({' OR '.join(options)})"))
    # Le and Al are names in their own right, where there are only two.
    proper = [part for joined, part in parts if joined not in PARTICLES]
    return proper if len(proper) > 1 or (proper and name.strip()[:1].islower()) else [part for _, part in parts]


def _firm_query(name: str) -> str:
    """A partnership is known by its first two names."""
    bare = re.sub(rf"(?i)^\s*(?:the )?(?:law offices? of )?|{FIRM_ENDING}", "", name)
    words = [word for word in _words(bare) if word != "and"]
    is_partnership = re.search(r"(?i)[,&]| and |\bL\.?L\.?P\b", name)
    if len(words) > 1 and (is_partnership or len(words) == 2) and min(map(len, words[:2])) > 1:
        return f'"{words[0]}" pre/2 "{words[1]}"'
    return _phrase(bare) or _phrase(name)
