"""Estimates of precision and recall. Random samples come in a later app, which registers what provides them."""

import math
from collections.abc import Callable
from typing import Any, Protocol

from django.utils.module_loading import import_string
from pyroaring import AbstractBitMap

from apps.coding.models import Field
from apps.matters.core.rounding import in_points

MEASURES = ("precision", "recall")


class Evidence(Protocol):
    @property
    def basis(self) -> dict[str, Any]:
        """The `samples` used, the `confidence`, and how many of the documents searched are `covered`."""

    def estimates(self, hits: AbstractBitMap) -> dict[str, Any]:
        """Each of MEASURES as `low`, `estimate` and `high`, or None."""


_providers: list[str] = []


def register_evidence(provider: str) -> None:
    """The dotted path of `function(field, scope)`, which returns Evidence, or None if there is no sample to go by."""
    _providers.append(provider)


def evidence_for(field: Field | None, scope: AbstractBitMap) -> Evidence | None:
    return import_string(_providers[-1])(field, scope) if field and _providers else None


def in_percent(interval: dict[str, float] | None) -> tuple[float | None, ...]:
    """The estimate and its bounds, to a tenth of a point. The bounds are rounded outwards."""
    if not interval:
        return None, None, None
    roundings: dict[str, Callable[[float], int]] = {"estimate": round, "low": math.floor, "high": math.ceil}
    return tuple(in_points(interval[name], rounding, 1) for name, rounding in roundings.items())


def basis_in_words(totals: dict[str, Any]) -> str:
    basis = totals["basis"]
    samples = "; ".join(
        f"{sample['name']} ({sample['sampled']:,} of the documents searched, {sample['relevant']:,} of them relevant"
        + (f", and the {sample['read']:,} read before it was drawn)" if sample["read"] else ")")
        for sample in basis["samples"]
    )
    whole = basis["covered"] == totals["scope"]
    covered = "all the" if whole else f"only {basis['covered']:,} of the {totals['scope']:,}"
    return (
        f"Precision and recall are estimated from: {samples}. They speak of {covered} documents searched, without "
        f"families. Each interval has {basis['confidence']:.0%} confidence by itself. Terms that were chosen from "
        "these same documents, as suggested ones may be, look better than they are."
    )
