"""Changing the screen's lists, and counting what each entry hits."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache

from django.core.files.uploadedfile import UploadedFile
from pyroaring import AbstractBitMap, BitMap

from apps.documents.core.names import plain
from apps.ingest.core.tables import UnreadableTable
from apps.matters.errors import Conflict, Refusal
from apps.matters.jobs import create_job
from apps.matters.models import Matter, User
from apps.matters.writes import writing
from apps.modeling.suggestions.models import Suggester
from apps.modeling.suggestions.switching import set_suggesting
from apps.productions.core.screen_entries import Entry, Kind
from apps.productions.core.screen_lists import MOST_ENTRIES, ScreenList, read_list, read_list_file
from apps.productions.models import PrivilegeScreen
from apps.productions.privilege.claims import privilege_fields
from apps.productions.privilege.hits import hits_of, not_yet_run
from apps.productions.privilege.registering import SCREENING
from apps.productions.privilege.screen import ScreenState
from apps.search.core.evaluation import ZONES, sought
from apps.search.core.marking import Style, Term
from apps.search.core.nodes import And, Filter, Not, Or, Query, Words
from apps.search.core.parsing import FieldMeaning, parse
from apps.search.core.term_lists import MOST_BYTES
from apps.search.searching import ALIASES, BadQuery, Searcher

# These go by what a document is. A screen that went by coding or scores would change as it was being cleared.
FILTERS = ("custodian", "domain", "type", "date", "hidden", "is")
# A request runs so many queries times documents. However small the matter, a query costs as much as the second figure.
AT_ONCE, LEAST_DOCUMENTS = 5_000_000, 10_000
STYLES = {
    Kind.ATTORNEY: Style("Attorneys", "red", "A"),
    Kind.FIRM: Style("Firms", "orange", "F"),
    Kind.TERM: Style("Privilege terms", "purple", "T"),
}


@dataclass(frozen=True)
class Counted:
    entry: Entry
    hits: int
    only: int  # Those that no other entry hits.
    uncleared: int  # Among what would be produced.
    trouble: str

    @property
    def query(self) -> str:
        return " OR ".join(f"({query})" for query in self.entry.queries)


def entries_of(screen: PrivilegeScreen | None) -> list[Entry]:
    return [Entry(kind, text, tuple(queries)) for kind, text, queries in screen.entries] if screen else []


def read_lists(typed: Mapping[str, str], files: Mapping[str, "UploadedFile | None"]) -> ScreenList:
    """Both are by kind. A file's entries come after those typed."""
    found = ScreenList()
    for kind in Kind:
        try:
            read = [read_list(kind, typed.get(kind, ""))]
            if file := files.get(kind):
                read.append(read_list_file(kind, file.read(MOST_BYTES + 1), file.name or ""))
        except UnreadableTable as error:
            raise Refusal(f"{kind.title()}: {error.for_page}") from error
        entries = list(dict.fromkeys(entry for each in read for entry in each.entries))
        if len(entries) > MOST_ENTRIES:
            raise Refusal(f"{kind.title()}: A list may have up to {MOST_ENTRIES:,} entries.")
        found.entries += entries
        found.notes += (f"{kind.title()}: {note}" for each in read for note in each.notes)
    return found


def save_screen(
    matter: Matter, entries: list[Entry], *, after: int | None = None, actor: User | None
) -> PrivilegeScreen:
    """`after` is the version that was edited, so that a colleague's newer entries are not dropped unseen.

    It is in force at once. Many new queries in a large matter are left to `screening_job`.
    """
    if not entries:
        raise Refusal("A screen needs at least one attorney, firm or term.")
    searcher = Searcher(matter, supervises=False)
    queries = {query: _checked_fields(searcher, entry, query) for entry in entries for query in entry.queries}
    new = not_yet_run(searcher, queries)
    is_long = len(new) * max(searcher.index.size, LEAST_DOCUMENTS) > AT_ONCE
    # A filter is always tried, as only running it shows whether its value is a mistake.
    later = {query for query in new if is_long and queries[query].isdisjoint(FILTERS)}
    for query, reason in hits_of(searcher, dict.fromkeys(q for q in queries if q not in later)).failures.items():
        raise Refusal(f"“{query[:80]}”: {reason}")
    with writing(matter, actor) as write:
        last = matter.privilege_screens.last()
        version, before = (last.version, last.since) if last else (0, {})
        if last and entries_of(last) == entries:
            return last
        if after not in (None, version):
            raise Conflict(f"Someone saved version {version} meanwhile. Open the screen again, and redo your change.")
        since = {query: before.get(query, write.counters.ledger) for query in queries}
        rows = [[str(kind), text, list(each)] for kind, text, each in entries]
        screen = matter.privilege_screens.create(version=version + 1, entries=rows, since=since, created_by=actor)
        write.audit("privilege.screen_saved", version=screen.version, digest=screen.digest, entries=len(entries))
        if later:
            create_job(write, SCREENING, title=f"Running version {screen.version} of the screen", arguments={})
    field = privilege_fields(matter).deciding[0]
    if not last and not field.retired and not Suggester.objects.filter(field=field).exists():
        # Reviewers leave the field empty where they see no privilege.
        set_suggesting(field, active=True, empty_is_no=True, actor=actor)
    return screen


def counts_of(state: ScreenState, scope: AbstractBitMap) -> list[Counted]:
    entries, uncleared, failures = entries_of(state.screen), state.uncleared & scope, state.found.failures
    found = [BitMap().union(*(state.found.by_query.get(query, BitMap()) for query in e.queries)) for e in entries]
    once, twice = BitMap(), BitMap()
    for hits in found:
        twice |= once & hits
        once |= hits
    return [
        Counted(
            entry,
            len(hits),
            hits.difference_cardinality(twice),
            hits.intersection_cardinality(uncleared),
            " ".join(failures.get(query, "") for query in entry.queries).strip(),
        )
        for entry, hits in zip(entries, found, strict=True)
    ]


def changes_in(screens: list[PrivilegeScreen]) -> Iterator[tuple[PrivilegeScreen, list[str], list[str]]]:
    """Each version, with the entries that it added and removed."""
    before: dict[str, None] = {}
    for screen in screens:
        now = dict.fromkeys(entry.text for entry in entries_of(screen))
        yield screen, [text for text in now if text not in before], [text for text in before if text not in now]
        before = now


@lru_cache(maxsize=20_000)
def terms_of(entry: Entry) -> list[Term]:
    """What to mark in a document for it."""
    label = entry.text.partition(" <")[0].strip("<>")[:60]
    searches = (words for query in entry.queries for words in sought(parse(query, _meaning)))
    return [Term(STYLES[Kind(entry.kind)], label, words) for words in searches]


def _meaning(typed: str) -> FieldMeaning:
    name = ALIASES.get(plain(typed), plain(typed))
    return FieldMeaning(name, name in ZONES)


def _checked_fields(searcher: Searcher, entry: Entry, query: str) -> set[str]:
    try:
        read = searcher.read(query)
    except BadQuery as error:
        raise Refusal(f"{entry.kind.title()}: “{entry.text[:80]}”. {error}") from error
    fields = set(_fields_in(read)) if read else set()
    if others := fields - {*ZONES, *FILTERS}:
        allowed = f"words, in text and headers, and {', '.join(FILTERS)}"
        raise Refusal(f"Terms: “{entry.text[:80]}” searches {min(others)}. A screen searches {allowed}.")
    return fields


def _fields_in(query: Query) -> Iterator[str]:
    match query:
        case And(parts) | Or(parts):
            yield from (name for part in parts for name in _fields_in(part))
        case Not(part):
            yield from _fields_in(part)
        case Filter() | Words():
            yield query.field
