"""Sets of documents that are kept on record, such as a review's scope. They never change, so each is read once."""

import hashlib
from collections.abc import Iterator
from functools import lru_cache

from pyroaring import AbstractBitMap, BitMap, FrozenBitMap

from apps.documents.models import DocumentSet
from apps.matters.models import Matter


def store_set(matter: Matter, numbers: AbstractBitMap) -> str:
    """Returns its digest. A set that is stored already is not stored again."""
    digest, packed = digest_of(matter, numbers), BitMap(numbers)
    packed.run_optimize()
    row = DocumentSet(digest=digest, matter=matter, bitmap=packed.serialize())
    DocumentSet.objects.bulk_create([row], ignore_conflicts=True)
    return digest


@lru_cache(maxsize=128)
def stored_set(digest: str) -> FrozenBitMap:
    return FrozenBitMap.deserialize(bytes(DocumentSet.objects.get(pk=digest).bitmap))


def digest_of(matter: Matter, numbers: AbstractBitMap) -> str:
    return hashlib.sha256(matter.identity.bytes + numbers.to_array().tobytes()).hexdigest()


def set_faults(matter: Matter) -> Iterator[str]:
    for digest, bitmap in DocumentSet.objects.filter(matter=matter).values_list("pk", "bitmap").iterator(20):
        try:
            whole = digest_of(matter, FrozenBitMap.deserialize(bytes(bitmap))) == digest
        except ValueError:
            whole = False
        if not whole:
            yield f"The stored set of documents {digest[:12]} was altered."
