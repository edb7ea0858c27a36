"""Searching by what the privilege screen and the log say."""

from collections.abc import Iterator
from functools import cache

from pyroaring import BitMap

from apps.productions.privilege.log import logged
from apps.productions.privilege.readers import may_review_privilege
from apps.productions.privilege.screen import ScreenState, screen_state
from apps.search.fields import FilterField
from apps.search.searching import Searcher

PARTS = {
    "*": "hits",
    "hit": "hits",
    "hits": "hits",
    "uncleared": "uncleared",
    "cleared": "cleared",
    "again": "flagged_again",
    "lists": "listed",
    "model": "modelled",
    "claimed": "claimed",
}


def filters(searcher: Searcher) -> Iterator[FilterField]:
    @cache
    def state() -> ScreenState:
        return screen_state(searcher.matter)

    def screened(typed: str) -> BitMap:
        if not searcher.supervises and not (searcher.reader and may_review_privilege(searcher.matter, searcher.reader)):
            raise ValueError("The privilege screen is for supervisors and second-level privilege reviewers.")
        if typed.lower() not in PARTS:
            raise ValueError("Write screen:hit, uncleared, cleared, again, lists, model or claimed.")
        return getattr(state(), PARTS[typed.lower()])

    def in_log(typed: str) -> BitMap:
        if typed.lower() not in ("*", "yes"):
            raise ValueError("Write logged:yes. For the rest, put NOT in front.")
        return logged(searcher.matter)

    yield FilterField("screen", screened, "uncleared", sways=True)
    if searcher.supervises:
        yield FilterField("logged", in_log, "yes", sways=True)
