"""Running queries. Pages, the API, commands and reports all search through a `Searcher`."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cached_property

from pyroaring import AbstractBitMap, BitMap

from apps.coding.blindness import blind_to
from apps.documents.core.names import plain
from apps.documents.reach import within_reach
from apps.matters.access import Access
from apps.matters.errors import Refusal
from apps.matters.models import Matter, User
from apps.search.core.evaluation import ZONES, Evaluation
from apps.search.core.index import Index, PartialIndex
from apps.search.core.nodes import Filter, Or, Query, QueryError, Words, written
from apps.search.core.parsing import FieldMeaning, parse
from apps.search.fields import FilterField, filters_for
from apps.search.indexing import COLUMN, current_index

ALIASES = {"author": "from", "sender": "from", "body": "text", "title": "subject", "filename": "name"}
# After a space, only a padded or long number: "acme 2001" is two words.
_BATES = r"[^\W_][\w .-]*?(?:(?<![ 0-9])[0-9]{3,}|(?<= )(?:0[0-9]{2,}|[0-9]{5,}))"
_BARE_BATES = re.compile(rf"{_BATES}(?:\s*(?:\.\.|[-–]|to)\s*(?:{_BATES}|[0-9]+))?", re.IGNORECASE)


class BadQuery(Refusal):
    """`start` and `end` are the characters of `query` that it is about."""

    def __init__(self, query: str, error: QueryError) -> None:
        super().__init__(f"At character {error.start + 1}: {error}")
        self.query, self.reason, self.start, self.end = query, str(error), error.start, error.end


@dataclass(frozen=True)
class Found:
    query: Query | None  # None for an empty query, which finds every document.
    documents: BitMap

    @property
    def reading(self) -> str:
        """How the query was read, itself a query."""
        return "" if self.query is None else written(self.query)


@dataclass
class Searcher:
    """For one request or job: it sees one version of the index, and remembers what it has looked up."""

    matter: Matter
    supervises: bool  # Only then may it search by score.
    # The saved searches that are being run, outermost first, so that one cannot contain itself.
    inside: list[int] = field(default_factory=list)
    # Who will see the results, if they are for one person's screen.
    reader: User | None = field(default=None, kw_only=True)
    # One who finds only what they may reach.
    confined: Access | None = field(default=None, kw_only=True)
    _used: set[str] = field(default_factory=set, init=False)

    @classmethod
    def of(cls, access: Access, inside: Iterable[int] = ()) -> "Searcher":
        """For whatever a person types, if they may be a reviewer."""
        confined = access if access.is_confined else None
        return cls(access.matter, access.supervises, list(inside), reader=access.user, confined=confined)

    def reaches(self, number: int) -> bool:
        """A filter that names a document must answer alike for a hidden one and for none."""
        return not self.confined or number in self.index.documents

    @cached_property
    def withheld(self) -> BitMap:
        """What the reader has to code blind. For them it has no coding and no score."""
        return blind_to(self.matter, self.reader) if self.reader else BitMap()

    @cached_property
    def index(self) -> Index:
        index = current_index(self.matter)
        return PartialIndex(index, within_reach(self.confined, index.documents)) if self.confined else index

    @cached_property
    def evaluation(self) -> Evaluation:
        return Evaluation(self.index, self._filtered)

    @cached_property
    def filters(self) -> dict[str, FilterField]:
        filters: dict[str, FilterField] = {}
        taken = {*ZONES, *ALIASES}
        for each in filters_for(self):
            # A coding field named like one of ours, such as Type, is there as "coded Type".
            name = f"coded {each.name}" if plain(each.name) in taken else each.name
            filters[name] = replace(each, name=name)
            taken.update(map(plain, (name, *each.aliases)))
        return filters

    def search(self, text: str, *, families: bool = False) -> Found:
        """Raises BadQuery. With `families`, the rest of each hit's family is found too."""
        if not text.strip():
            return Found(None, BitMap(self.index.documents))
        try:
            query = self._or_bates(text, parse(text, self._meaning))
            documents = self.evaluation.documents(query)
        except QueryError as error:
            raise BadQuery(text, error) from error
        return Found(query, self.index.with_families(documents) if families else documents)

    def read(self, text: str) -> Query | None:
        """The query, without running it. Raises BadQuery."""
        try:
            return parse(text, self._meaning) if text.strip() else None
        except QueryError as error:
            raise BadQuery(text, error) from error

    def try_filters(self, text: str, used: Iterable[Filter]) -> None:
        """Raises BadQuery as `search` would. Words that can be read can be sought, so those are spared."""
        try:
            for each in used:
                self._filtered(each)
        except QueryError as error:
            raise BadQuery(text, error) from error

    def caveats(self) -> list[str]:
        """Why the searches run so far, and the saved ones inside them, may have missed documents."""
        return sorted({caveat for name in self._used for caveat in self.filters[name].caveats()})

    def forget(self) -> None:
        """Lets go of the hits that it remembers, so that a long list of queries runs in flat memory."""
        vars(self).pop("evaluation", None)

    @cached_property
    def meanings(self) -> dict[str, FieldMeaning]:
        """By plain name. Where names clash, ours come first; a table's column is always "column NAME" too."""
        names = [(name, FieldMeaning(name, True)) for name in ZONES if name]
        names += [(alias, FieldMeaning(name, True)) for alias, name in ALIASES.items()]
        names += [(name, FieldMeaning(f.name, False)) for f in self.filters.values() for name in (f.name, *f.aliases)]
        for zone in sorted(self.index.fields):
            names += [(name, FieldMeaning(zone, True)) for name in (zone, zone.removeprefix(COLUMN))]
        return {plain(name): meaning for name, meaning in reversed(names)}

    def _or_bates(self, text: str, query: Query) -> Query:
        """A query that is nothing but a Bates number, or a range of them, finds those pages too."""
        if isinstance(query, Words) and len(text) < 200 and _BARE_BATES.fullmatch(text.strip()):
            with suppress(ValueError):
                if self.filters["bates"].find(text.strip()):
                    return Or((query, Filter("bates", text.strip(), 0, len(text))))
        return query

    def _meaning(self, typed: str) -> FieldMeaning:
        if meaning := self.meanings.get(plain(typed)):
            return meaning
        close = [self.meanings[name].name for name in get_close_matches(plain(typed), self.meanings, 1, 0.75)]
        advice = f"Did you mean {close[0]}?" if close else "To search for the word, leave out the colon."
        raise LookupError(f"There is no field named {typed}. {advice}")

    def _filtered(self, wanted: Filter) -> AbstractBitMap:
        self._used.add(wanted.field)
        try:
            found = self.filters[wanted.field].find(wanted.value.replace("\0", "").encode(errors="replace").decode())
        except ValueError as error:
            raise QueryError(str(error), wanted.start, wanted.end) from error
        return found - self.withheld if self.filters[wanted.field].sways else found
