from itertools import chain

from django.db.models import QuerySet
from pyroaring import BitMap

from apps.matters.models import Matter, User
from apps.matters.recurring import recurring
from apps.queues.models import SideQueue


def under_audit(matter: Matter, user: User) -> BitMap:
    """Also what the auditor has coded already: seeing the review's call would sway the next answer, or an undo."""
    return BitMap(chain.from_iterable(drawn for (drawn,) in _audited_by(matter.pk, user.pk)))


@recurring
def _audited_by(matter: int, user: int) -> QuerySet[SideQueue, tuple[list[int]]]:
    queues = SideQueue.objects.filter(blind_audit__review__matter=matter, closed_at=None, members=user)
    return queues.values_list("drawn")
