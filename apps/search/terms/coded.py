"""The coding so far, which term reports and rule bases are held against."""

import random
from collections.abc import Iterator
from typing import NamedTuple

from django.db.models import QuerySet
from django.db.models.functions import Substr
from more_itertools import chunked
from pyroaring import AbstractBitMap, BitMap

from apps.coding.models import Field
from apps.documents.models import Document
from apps.matters.errors import Refusal
from apps.matters.models import Matter
from apps.search.coded import coded_with
from apps.search.core.nodes import field_prefix
from apps.search.searching import Searcher

CHARACTERS_READ = 10_000


class Coded(NamedTuple):
    relevant: BitMap
    not_relevant: BitMap


def yes_no_fields(matter: Matter) -> QuerySet[Field]:
    return matter.fields.filter(kind=Field.Kind.YES_NO)


def check_field(matter: Matter, field: Field | None) -> None:
    if field and not yes_no_fields(matter).filter(pk=field.pk).exists():
        raise Refusal(f"{field} is not a yes/no field of this matter.")


def coded_in(field: Field | None, scope: AbstractBitMap) -> Coded:
    if field is None:
        return Coded(BitMap(), BitMap())
    return Coded(*(coded_with(field.matter, field, [value]) & scope for value in (True, False)))


def field_query(searcher: Searcher, field: Field, value: str) -> str:
    renamed = f"coded {field.name}"
    return field_prefix(renamed if renamed in searcher.filters else field.name) + value


def sample_texts(matter: Matter, documents: AbstractBitMap, most: int) -> Iterator[tuple[int, list[str]]]:
    """The start of each of up to `most` of the documents. The same documents give the same sample."""
    places = sorted(random.Random(0).sample(range(len(documents)), min(most, len(documents))))
    for chunk in chunked(places, 200):
        some = Document.objects.numbered(matter, [documents[place] for place in chunk])
        zones = (Substr(column, 1, CHARACTERS_READ) for column in ("subject", "name", "text__content"))
        for number, *texts in some.order_by("pk").values_list("number", *zones):
            yield number, [text for text in texts if text]
