"""Later apps that mix documents of their own into a review's queues. Every start loads this, so it imports little."""

from collections.abc import Callable

from django.utils.module_loading import import_string
from pyroaring import BitMap

from apps.matters.models import User
from apps.matters.writes import Write
from apps.modeling.models import Review

# Given what is unavailable and a count, a queue's next numbers.
Source = Callable[[BitMap, int], list[int]]
# Under the lock, given the write, the queue's own source and what is held or kept from this person, the source to use
# in its place. That may add to what is unavailable, and must take from it whatever it serves in spite of it.
Mixing = Callable[[Write, Source, BitMap], Source]

_mixers: list[str] = []


def register_mixer(mixer: str) -> None:
    """The dotted path of `function(review, user, queue)`, which returns a Mixing for one of the review's own queues.

    It is called before the lock is taken, so that is where slow work belongs.
    """
    _mixers.append(mixer)


def mixings_for(review: Review, user: User, queue: str) -> list[Mixing]:
    return [import_string(mixer)(review, user, queue) for mixer in _mixers]
