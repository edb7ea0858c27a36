"""Standing highlight lists: editing them, and the marker that they make."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.utils.text import Truncator

from apps.documents.core.names import plain
from apps.matters.errors import Refusal
from apps.matters.models import Matter, User
from apps.matters.recurring import recurring
from apps.matters.writes import writing
from apps.search.core.evaluation import ZONES, sought
from apps.search.core.marking import Marker, Style, Term
from apps.search.core.nodes import ANY_WORD, Choice, QueryError, Words, written
from apps.search.core.parsing import FieldMeaning, parse
from apps.search.models import HighlightList
from apps.search.searching import ALIASES

MOST_LISTS, MOST_TERMS, MOST_CHARACTERS = 12, 2000, 100_000
LABEL = 60
FAULTS_NAMED = 5


def save_list(
    matter: Matter, edited: HighlightList | None = None, *, name: str, colour: str, terms: str, actor: User
) -> HighlightList:
    lines = _checked(terms)
    with writing(matter, actor) as write:
        others = matter.highlight_lists.exclude(pk__in=[edited.pk] if edited else [])
        if name.casefold() in {other.casefold() for other in others.values_list("name", flat=True)}:
            raise Refusal(f"There is a list named {name!r} already.")
        if others.count() >= MOST_LISTS:
            raise Refusal(f"A matter may have up to {MOST_LISTS} highlight lists.")
        saved = edited or HighlightList(matter=matter)
        saved.name, saved.colour, saved.terms, saved.revision = name, colour, "\n".join(lines), write.counters.audit + 1
        saved.save()
        write.audit("highlights.saved", list=saved.pk, name=name, colour=colour, terms=lines)
    return saved


def delete_list(deleted: HighlightList, *, actor: User) -> None:
    with writing(deleted.matter, actor) as write:
        write.audit("highlights.deleted", list=deleted.pk, name=deleted.name)
        deleted.delete()


def marker_of(matter: Matter) -> Callable[[str], str] | None:
    """It costs one small query: the lists are read and parsed again only when one has changed."""
    revisions = tuple(revision for (revision,) in _revisions(matter.pk))
    return _marker(matter.uuid, revisions) if revisions else None


def styles_of(lists: list[HighlightList]) -> list[Style]:
    """A list's tag is its initial, with a number if an earlier list has the same."""
    initials = [next((letter.upper() for letter in each.name if letter.isalnum()), "#") for each in lists]
    repeats = [initials[:place].count(initial) for place, initial in enumerate(initials)]
    tags = [f"{initial}{repeat + 1}" if repeat else initial for initial, repeat in zip(initials, repeats, strict=True)]
    return [Style(each.name, each.colour, tag) for each, tag in zip(lists, tags, strict=True)]


def readings_of(terms: str) -> list[str]:
    """What each line marks, as a query."""
    return [", ".join(map(written, _searches(line))) for line in terms.splitlines()]


@lru_cache(maxsize=32)
def _marker(matter: UUID, revisions: tuple[int, ...]) -> Marker:
    lists = list(HighlightList.objects.filter(matter__uuid=matter))
    return Marker(
        [
            term
            for each, style in zip(lists, styles_of(lists), strict=True)
            for line in each.terms.splitlines()
            for term in _terms(style, line)
        ]
    )


def _terms(style: Style, line: str) -> Iterator[Term]:
    """Each alternative is counted by itself."""
    searches = [
        Words(span, words.field)
        for words in _searches(line)
        for span in (words.span.options if isinstance(words.span, Choice) else [words.span])
    ]
    for words in searches:
        label = line if len(searches) == 1 else written(words)
        yield Term(style, label if len(label) <= LABEL else Truncator(label).chars(LABEL), words)


def _checked(terms: str) -> list[str]:
    lines = [line.strip() for line in terms.splitlines()]
    kept = list(dict.fromkeys(filter(None, lines)))
    if not kept:
        raise Refusal("A list needs at least one term.")
    if len(kept) > MOST_TERMS or len(terms) > MOST_CHARACTERS:
        raise Refusal(f"A list may have up to {MOST_TERMS:,} terms and {MOST_CHARACTERS:,} characters.")
    faults = []
    for number, line in enumerate(lines, 1):
        try:
            if line and not _searches(line):
                faults.append(f"Line {number} “{line[:LABEL]}”: This has no word to mark.")
        except QueryError as error:
            faults.append(f"Line {number} “{line[:LABEL]}”, at character {error.start + 1}: {error}")
    if faults:
        more = f" And {len(faults) - FAULTS_NAMED} more lines." if faults[FAULTS_NAMED:] else ""
        raise Refusal(" ".join(faults[:FAULTS_NAMED]) + more)
    return kept


def _searches(line: str) -> list[Words]:
    return [words for words in dict.fromkeys(sought(parse(line, _meaning))) if words.span != ANY_WORD]


def _meaning(typed: str) -> FieldMeaning:
    if (name := ALIASES.get(plain(typed), plain(typed))) not in ZONES:
        raise LookupError(f"A highlight list marks words, in any field or in one of {', '.join(filter(None, ZONES))}.")
    return FieldMeaning(name, True)


@recurring
def _revisions(matter: int) -> QuerySet[HighlightList, tuple[Any]]:
    return HighlightList.objects.filter(matter=matter).values_list("revision")
