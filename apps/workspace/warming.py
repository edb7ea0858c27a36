"""What a web process keeps in memory of the large matters in use, read before anyone has to wait for it."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import timedelta
from functools import partial
from threading import Thread

from django.db import connection
from django.db.models import F, OuterRef, Subquery
from django.utils import timezone

from apps.analytics.threads.reading import threads_of
from apps.documents.core.bitmaps import numbers_in
from apps.matters.errors import Refusal
from apps.matters.models import AuditEntry, Counters, Matter
from apps.matters.outages import log_failure
from apps.modeling.judgments import judgments_of
from apps.modeling.models import Review
from apps.productions.privilege.screen import screen_state
from apps.reports.dashboard import dashboard_of
from apps.search.indexing import current_index
from apps.search.listing.facets import label_facets
from apps.search.listing.timeline import timeline_of
from apps.validation.agreement.readings import readings_of

LARGE = 10_000  # Documents and decisions. Fewer are read in a blink.
RECENT = timedelta(days=14)
MOST_MATTERS, MOST_REVIEWS = 4, 4  # As many as the memories hold with room to spare.
PATIENCE_SECONDS = 10


def warm_up() -> None:
    """If it takes long, the process answers meanwhile, and a request reads for itself what it finds unread."""
    thread = Thread(target=_read_all, name="warming", daemon=True)
    thread.start()
    thread.join(PATIENCE_SECONDS)


def matters_in_use() -> list[Matter]:
    """The latest first."""
    last = AuditEntry.objects.filter(matter=OuterRef("matter"), position=OuterRef("audit")).values("at")
    counters = Counters.objects.alias(used=Subquery(last), size=F("documents") + F("ledger"))
    recent = counters.filter(used__gt=timezone.now() - RECENT, size__gte=LARGE).order_by("-used")
    return [each.matter for each in recent.select_related("matter")[:MOST_MATTERS]]


def readings(matters: list[Matter]) -> Iterator[Callable[[], object]]:
    """What reviewers need comes first. None changes a matter's record."""
    reviews = [each for matter in matters for each in _open_reviews(matter)]
    yield from (partial(judgments_of, review) for review in reviews)
    yield from (partial(dashboard_of, review) for review in reviews)
    yield from (partial(_open_index, matter) for matter in matters)
    yield from (partial(_keepers, matter) for matter in matters)
    yield from (partial(screen_state, matter) for matter in matters)
    yield from (partial(readings_of, review) for review in reviews)


def _read_all() -> None:
    try:
        for read in readings(matters_in_use()):
            with suppress(Refusal):  # Such as of an index that is being mended. Its pages say so.
                read()
    except Exception as error:
        log_failure("Reading the matters in use", error)
    finally:
        connection.close()


def _open_reviews(matter: Matter) -> list[Review]:
    return list(matter.reviews.filter(closed_at=None).order_by("-pk")[:MOST_REVIEWS])


def _keepers(matter: Matter) -> object:
    return threads.keepers if (threads := threads_of(matter)) else None


def _open_index(matter: Matter) -> None:
    index = current_index(matter)
    label_facets(index, index.documents)
    timeline_of(index, numbers_in(index.documents), matter.time_zone)
