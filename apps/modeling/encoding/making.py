"""Encoding documents and requests, and storing their vectors."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

from django.db.models import QuerySet
from django.db.models.functions import Left
from more_itertools import chunked

from apps.documents.bulk import rows_having
from apps.documents.models import Document, document_key
from apps.matters.models import Matter
from apps.matters.writes import writing
from apps.modeling.core.encoder import CHARACTERS, Encoder, gist
from apps.modeling.core.requests import substance
from apps.modeling.encoding.models import Vector
from apps.modeling.encoding.vectors import digest_of, last_position

BATCH = 50  # About a second's work.


def encode(matter: Matter, encoder: Encoder, request: str, numbers: Sequence[int], threads: int = 1) -> Iterator[int]:
    """The request, then the documents in order, unless their present text has a vector. Yields each batch's size."""
    encode_request(matter, encoder, request)
    done = set(rows_having(_made_by(matter, encoder), "number", numbers, "revised"))
    present = _revisions(matter, numbers)
    lacking = [number for number in numbers if number in present and (number, present[number]) not in done]
    with ThreadPoolExecutor(threads) as pool:
        for some in chunked(lacking, BATCH):
            columns = "number", "revised", Left("text__content", CHARACTERS), "subject"
            rows = list(Document.objects.numbered(matter, some).values_list(*columns))
            vectors = pool.map(encoder.encode, (gist(text or "", subject) for _, _, text, subject in rows))
            both = zip(rows, vectors, strict=True)
            fresh = [Vector(number=row[0], revised=row[1] or 0, values=values) for row, values in both]
            yield _store(matter, encoder, fresh)


def encode_request(matter: Matter, encoder: Encoder, request: str) -> bool:
    """Whether it had no vector."""
    if _made_by(matter, encoder).filter(number=None, request=digest_of(request)).exists():
        return False
    _store(
        matter,
        encoder,
        [Vector(request=digest_of(request), values=encoder.encode(gist(substance(request)) or request))],
    )
    return True


def _made_by(matter: Matter, encoder: Encoder) -> QuerySet[Vector]:
    """Since another encoder was last used."""
    vectors = Vector.objects.filter(matter=matter)
    others = vectors.exclude(encoder=encoder.name).order_by("-position")
    return vectors.filter(position__gt=others.values_list("position", flat=True).first() or 0)


def _revisions(matter: Matter, numbers: Sequence[int]) -> dict[int, int]:
    keys = [document_key(matter.pk, number) for number in numbers]
    rows = rows_having(Document.objects.all(), "pk", keys, "number", "revised", "rankable")
    return {number: revised or 0 for _, number, revised, rankable in rows if rankable}


def _store(matter: Matter, encoder: Encoder, vectors: list[Vector]) -> int:
    with writing(matter, None):
        # A document may have been changed or withdrawn while it was being encoded.
        present = _revisions(matter, [each.number for each in vectors if each.number is not None])
        kept = [each for each in vectors if each.number is None or present.get(each.number) == each.revised]
        for position, each in enumerate(kept, last_position(matter) + 1):
            each.matter, each.position, each.encoder = matter, position, encoder.name
        Vector.objects.bulk_create(kept)
    return len(kept)
