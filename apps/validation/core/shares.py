"""A standing share of documents, which anyone can pick again from the seed."""

from collections.abc import Iterable

from apps.validation.core.drawing import chance


def share_of(seed: str, percent: float, numbers: Iterable[int]) -> list[int]:
    """In random order. Whether a document is picked depends on its number alone, not on when or how it was coded."""
    limit = percent / 100 * 2**256
    return [number for luck, number in sorted((chance(seed, number), number) for number in numbers) if luck < limit]
