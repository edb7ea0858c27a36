"""A standing share of documents, which anyone can pick again from the seed."""

from collections.abc import Iterable

from apps.validation.core.drawing import chance, falls_within


def share_of(seed: str, percent: float, numbers: Iterable[int]) -> list[int]:
    """In random order. Whether a document is picked depends on its number alone, not on when or how it was coded."""
    drawn = sorted((chance(seed, number), number) for number in numbers)
    return [number for luck, number in drawn if falls_within(luck, percent / 100)]
