from collections.abc import Iterator
from functools import partial

from pyroaring import BitMap

from apps.coding.models import Coding, Decision
from apps.matters.models import Matter
from apps.search.fields import FilterField
from apps.search.searching import Searcher


def filters(searcher: Searcher) -> Iterator[FilterField]:
    yield FilterField("bulk", partial(_coded_in_bulk, searcher.matter), "*", sways=True)
    yield FilterField("propagated", partial(_propagated, searcher.matter), "*", sways=True)


def _propagated(matter: Matter, typed: str) -> BitMap:
    if typed != "*":
        raise ValueError("Write propagated:* for the documents on which a propagated decision is in force.")
    codings = Coding.objects.filter(field__in=matter.fields.all(), decision__how=Decision.How.PROPAGATED)
    return BitMap(codings.values_list("number", flat=True))


def _coded_in_bulk(matter: Matter, typed: str) -> BitMap:
    """The documents on which a decision of that bulk action, or with *, of any, is in force."""
    codings = Coding.objects.filter(field__in=matter.fields.all()).values_list("number", flat=True)
    if typed == "*":
        return BitMap(codings.filter(decision__how__in=[Decision.How.BULK, Decision.How.BULK_TRAINING]))
    action = matter.bulk_actions.exclude(job=None).filter(pk=typed).first() if typed.isdecimal() else None
    if not action:
        raise ValueError(f"There is no bulk action {typed}. For any, write bulk:*.")
    return BitMap(codings.filter(field__in=[field for field, _ in action.values], decision__queue=action.queue))
