"""What has been clawed back, by either side."""

from django.db.models import QuerySet
from pyroaring import BitMap

from apps.matters.models import Matter
from apps.productions.models import Clawed, Sealed

CLAIMED = (Clawed.Treatment.WITHHOLD, Clawed.Treatment.REDACT)


def clawed_back(matter: Matter, treatment: str | None = None) -> BitMap:
    """Ours, once confirmed: those to be withheld or redacted, or with `treatment` only one of the two."""
    rows = Clawed.objects.filter(clawback__matter=matter, treatment__in=[treatment] if treatment else CLAIMED)
    return BitMap(rows.values_list("number", flat=True))


def sequestered(matter: Matter) -> BitMap:
    """Theirs, until restored. Each is a withdrawn document to all other code."""
    return BitMap(still_sealed(matter).values_list("number", flat=True))


def still_sealed(matter: Matter) -> QuerySet[Sealed]:
    return Sealed.objects.filter(sequestration__matter=matter, restored_at=None)
