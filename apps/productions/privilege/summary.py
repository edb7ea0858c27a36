"""Where privilege review stands, in figures."""

from dataclasses import dataclass

from pyroaring import AbstractBitMap

from apps.productions.privilege.screen import ScreenState


@dataclass(frozen=True)
class Summary:
    documents: int
    hits: int
    uncleared: int
    cleared: int
    flagged_again: int
    by_lists: int
    by_model: int
    by_claims: int
    unscreened: int
    withhold: int
    redact: int


def summary_of(state: ScreenState, among: AbstractBitMap) -> Summary:
    hits = state.hits
    sets = (hits, state.uncleared, hits & state.cleared, state.flagged_again, state.listed, state.modelled)
    rest = (state.claimed, state.unscreened, state.claims.withhold, state.claims.redact)
    return Summary(len(among), *(each.intersection_cardinality(among) for each in (*sets, *rest)))
