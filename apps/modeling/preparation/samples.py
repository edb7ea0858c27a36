"""What is learnt from a sample of a matter's documents: its boilerplate, and weights for a preview."""

from functools import lru_cache
from uuid import UUID

import numpy as np
from django.db.models import Max
from django.db.models.functions import Substr
from more_itertools import chunked

from apps.documents.models import Document
from apps.documents.numbers import numbers_issued
from apps.matters.models import Matter
from apps.modeling.core.counting import Source
from apps.modeling.core.preparation import Preparation
from apps.modeling.core.text.boilerplate import Passage, learn
from apps.modeling.preparation.models import PreparationVersion

LEARNT_FROM, CHARACTERS_LEARNT_FROM = 5000, 20_000
NUMBERS_A_QUERY = 500


def draft(matter: Matter, preparation: Preparation) -> PreparationVersion:
    """An unsaved version, with the boilerplate that the collection has now."""
    passages = [list(passage) for passage in boilerplate_of(matter)] if preparation.boilerplate else []
    return PreparationVersion(matter=matter, version=0, options=preparation.options(), passages=passages)


def boilerplate_of(matter: Matter) -> list[Passage]:
    revised = Document.objects.filter(matter=matter, revised__isnull=False).aggregate(last=Max("revised"))["last"]
    return _boilerplate(matter, matter.uuid, numbers_issued(matter), revised)


def sample(matter: Matter, size: int, characters: int) -> dict[int, Source]:
    """The beginnings of random documents, by number. They are the same until the matter grows."""
    total = numbers_issued(matter)
    numbers = np.sort(np.random.default_rng(0).choice(total, min(size, total), replace=False)).tolist()
    found: dict[int, Source] = {}
    for some in chunked(numbers, NUMBERS_A_QUERY):
        rows = Document.objects.numbered(matter, some).filter(rankable=True)
        beginning = Substr("text__content", 1, characters)
        columns = rows.order_by("pk").values_list("number", beginning, "subject", "sender", "to", "cc", "date", "kind")
        found |= {number: Source(*source) for number, *source in columns}
    return found


@lru_cache(maxsize=8)
def _boilerplate(matter: Matter, uuid: UUID, documents: int, revised: int | None) -> list[Passage]:
    """A preview asks at every change of an option. All but `matter` only tell when the answer is stale."""
    sources = sample(matter, LEARNT_FROM, CHARACTERS_LEARNT_FROM).values()
    return learn((source.subject, source.text) for source in sources)
