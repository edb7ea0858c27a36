"""Leaving out of a scope the messages that others in it hold. Threading, in a later app, says which those are."""

from collections.abc import Callable
from dataclasses import replace

from django.utils.module_loading import import_string
from pyroaring import AbstractBitMap, BitMap

from apps.documents.numbers import numbers_for_review
from apps.matters.errors import Refusal
from apps.matters.models import Matter
from apps.modeling.searches import Selection

INCLUSIVE = "inclusive"  # The filter's name.
YES = ("yes", "true", "y", "*")

_suppressors: list[str] = []


def register_suppressor(function: str) -> None:
    """The dotted path of `function(matter, numbers)`: those of them that the rest hold, or None if it cannot tell."""
    _suppressors.append(function)


def thinned(matter: Matter, selection: Selection, before: AbstractBitMap | None = None) -> Selection:
    """`before` is the scope in force, which only grows. A message is left out only for one that is in the result.

    The filter inclusive: speaks of the whole matter at one time. In a scope it is taken in the same safe way.
    """
    asked = list(selection.definition.get("held", {}).get(INCLUSIVE, ()))
    found = selection.documents
    if not selection.inclusive and not asked:
        return selection if before is None or found is None else replace(selection, documents=before | found)
    live = numbers_for_review(matter)
    wanted = live if found is None else live & found
    kept = BitMap(before or ()) | (BitMap() if selection.inclusive else wanted)
    suppressor: Callable[[Matter, AbstractBitMap], BitMap | None] = import_string(_suppressors[-1])
    if asked:
        from apps.search.saved.freezing import matching  # It imports numpy, and this module is loaded at every start.

        def found_if(suppressed: AbstractBitMap) -> AbstractBitMap:
            instead = {(INCLUSIVE, typed): live - suppressed if typed.lower() in YES else suppressed for typed in asked}
            return live & matching(matter, selection, instead)

        wanted = wanted | found_if(BitMap())
        if before is not None and not selection.inclusive:  # So a review of the suppressed messages grows too.
            kept |= found_if(suppressor(matter, live) or BitMap())
    suppressed = suppressor(matter, live & (wanted | kept))
    if suppressed is None and before is None:
        raise Refusal(
            "E-mail has not been threaded yet, so the inclusive messages are not known. Try again after that."
        )
    kept |= wanted - (suppressed or BitMap())
    return replace(selection, documents=kept, suppressed=len(wanted - kept))
