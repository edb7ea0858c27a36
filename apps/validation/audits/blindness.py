from itertools import chain

from pyroaring import BitMap

from apps.matters.models import Matter, User
from apps.queues.models import SideQueue


def under_audit(matter: Matter, user: User) -> BitMap:
    """Also what the auditor has coded already: seeing the review's call would sway the next answer, or an undo."""
    queues = SideQueue.objects.filter(blind_audit__review__matter=matter, closed_at=None, members=user)
    return BitMap(chain.from_iterable(queues.values_list("drawn", flat=True)))
