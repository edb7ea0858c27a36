"""Which documents the privilege screen hits, and which of those nobody has cleared."""

from collections import defaultdict
from dataclasses import dataclass

from pyroaring import BitMap

from apps.documents.models import Document
from apps.documents.numbers import numbers_for_review
from apps.matters.models import Matter
from apps.modeling.suggestions.models import Training
from apps.modeling.suggestions.predictions import predictions_of
from apps.productions.models import PrivilegeScreen
from apps.productions.privilege.calls import Calls, calls_in
from apps.productions.privilege.claims import Claims, PrivilegeFields, claims_in, privilege_fields
from apps.productions.privilege.hits import Hits, hits_of
from apps.search.searching import Searcher

NO_SCREEN = (
    "No privilege screen is set up, so only what has been coded as privileged is held back. "
    "List the attorneys, firms and terms on the Privilege page."
)


@dataclass(frozen=True)
class ScreenState:
    screen: PrivilegeScreen | None
    found: Hits
    calls: Calls
    claims: Claims
    # The four ways to be a hit.
    listed: BitMap
    modelled: BitMap
    claimed: BitMap  # By anyone at any level, even if that has been overruled.
    unscreened: BitMap  # The index or the model has not caught up with it, so it may be anything.
    decided: BitMap  # A reader has decided it at second level or above, for or against privilege.
    # The three ways to be flagged again since.
    claimed_again: BitMap
    revised: BitMap
    newly_listed: BitMap

    @property
    def is_set_up(self) -> bool:
        return bool(self.screen and self.screen.entries)

    @property
    def flagged_again(self) -> BitMap:
        return self.claimed_again | self.revised | self.newly_listed

    @property
    def hits(self) -> BitMap:
        return self.listed | self.modelled | self.claimed | self.unscreened | self.flagged_again

    @property
    def cleared(self) -> BitMap:
        """Whether or not the screen hit them, and whichever way they were decided."""
        return self.decided - self.flagged_again

    @property
    def uncleared(self) -> BitMap:
        return self.hits - self.cleared


def screen_state(matter: Matter) -> ScreenState:
    """Claims and the model make hits even with no screen set up. With one, it refuses while the index is broken."""
    fields, screen, live = privilege_fields(matter), matter.privilege_screens.last(), numbers_for_review(matter)
    claims, calls = claims_in(matter), calls_in(matter, fields)
    revised = Document.objects.filter(matter=matter, revised__gt=0).values_list("number", "revised")
    revisions = [(number, at) for number, at in revised if at]
    modelled, unscreened = _modelled(fields, live)
    found, listed, newly_listed = Hits({}, {}), BitMap(), BitMap()
    if screen and screen.since:
        searcher = Searcher(matter, supervises=False)
        found, indexed_to = hits_of(searcher, screen.since), searcher.index.marks.get("revised", 0)
        behind = live - searcher.index.documents | BitMap(n for n, at in revisions if at > indexed_to)
        unscreened |= live if found.failures else behind
        by_age = defaultdict(list)
        for query, hits in found.by_query.items():
            by_age[screen.since[query]].append(hits)
        for since, each in by_age.items():
            listed |= (together := BitMap().union(*each))
            newly_listed |= together & calls.cleared_by(since)
    decided = live & calls.decided
    return ScreenState(
        screen,
        found,
        calls,
        claims,
        listed=listed & live,
        modelled=modelled & live,
        claimed=(claims.any | calls.ever_claimed) & live,
        unscreened=unscreened & live,
        decided=decided,
        claimed_again=decided & calls.claimed_last,
        revised=BitMap(number for number, at in revisions if number in decided and at > calls.audit[number]),
        newly_listed=newly_listed & decided,
    )


def screen_caveats(matter: Matter) -> list[str]:
    """For wherever documents are about to leave. It blocks nothing, or every new matter would teach overriding."""
    screen = matter.privilege_screens.last()
    return [] if screen and screen.entries else [NO_SCREEN]


def _modelled(fields: PrivilegeFields, live: BitMap) -> tuple[BitMap, BitMap]:
    """What the privilege fields' models think likely, and what they have yet to score."""
    likely, unscored = BitMap(), BitMap()
    for field in fields.deciding:
        if predictions := predictions_of(field):
            likely |= predictions.likely()
            if values := predictions.suggestible:
                unscored |= live - BitMap(range(len(predictions.chances[values[0]])))
        elif not field.retired and Training.objects.filter(suggester=field.pk, suggester__active=True).exists():
            unscored |= live  # Its predictions are lost, and are being made again.
    return likely, unscored
