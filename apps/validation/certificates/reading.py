"""Reading a certificate's evidence from the ledger. Each process keeps it in memory and reads only what is new."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from threading import Lock
from typing import Any
from uuid import UUID

from django.db import connection
from more_itertools import chunked
from pyroaring import BitMap

from apps.coding.models import Decision
from apps.matters.models import Counters
from apps.modeling.judgments import DOUBTS
from apps.modeling.models import Request, Review
from apps.validation.certificates.terms import Terms, terms_of
from apps.validation.core.evidence import Drawn, Entry, Evidence
from apps.validation.core.ledger import IMPORTED, READ, Revision, Timeline
from apps.validation.models import Certificate, Draw, Vouching

# Plain SQL: these run for every refill of a queue, and building a query would take longer than running it.
DECISIONS = f"""
    SELECT number, position, CAST(value AS TEXT), undoes, level, author_id, how, queue, request_version, "key"
    FROM {Decision._meta.db_table} WHERE field_id = %s AND purpose <> 'blind' AND position <= %s AND """
DRAWS = f"""
    SELECT number, ledger_position + vouchings, frame, pilot FROM {Draw._meta.db_table}
    WHERE certificate_id = %s AND turn > %s AND ledger_position <= %s AND vouchings <= %s ORDER BY turn"""
COUNTERS = f"SELECT ledger, documents FROM {Counters._meta.db_table} WHERE matter_id = %s"
STRETCH = 50_000  # Ledger positions read at a time, so that bulk coding does not fill the memory.


class Reader:
    """Of one certificate, or of none for a scope from which nothing has been drawn."""

    def __init__(self, review: Review, certificate: int | None, request_version: int, vouchings: int) -> None:
        self.matter, self.field = review.matter_id, review.field_id
        self.certificate, self.evidence, self.position, self.lock = certificate, Evidence(), 0, Lock()
        changes = review.requests.filter(change__in=DOUBTS, version__lte=request_version)
        revisions = [Revision(r.version, r.ledger_position, DOUBTS[Request.Change(r.change)]) for r in changes]
        vouched = Vouching.objects.filter(review=review).values_list("job", "ledger_position")[:vouchings]
        self.timeline = Timeline(review.queue, revisions, [(str(job), position) for job, position in vouched])
        self.vouched_at = self.timeline.vouched_at
        self.read, self.decided = BitMap(), BitMap()

    @contextmanager
    def at(self, position: int) -> Iterator[Evidence]:
        """As of that ledger position, or a later one that another thread has reached.

        Never call this in a transaction that has made decisions or draws: a rollback would leave them in memory.
        """
        with self.lock:
            position = max(position, self.position)
            if self.certificate:
                terms = [self.certificate, len(self.evidence.draws), position, len(self.vouched_at)]
                self.evidence.add_draws(Drawn(*row) for row in rows_of(DRAWS, terms))
            if position > self.position:
                self.evidence.advance(self._histories(position), position + len(self.vouched_at))
                self.position = position
            yield self.evidence

    def copy_at(self, position: int) -> tuple[Evidence, int]:
        """With the position reached. For slow work: a refill waits for `at` while it has the matter's lock."""
        with self.at(position) as evidence:
            return evidence.copy(), self.position

    def _histories(self, position: int) -> dict[int, list[Entry]]:
        histories: dict[int, list[Entry]] = defaultdict(list)
        unread = BitMap()
        for start in range(self.position, position, STRETCH):
            terms = [self.field, min(start + STRETCH, position), self.matter, start]
            for row in rows_of(DECISIONS + "matter_id = %s AND position > %s ORDER BY position", terms):
                if row[6] == READ or (row[6] == IMPORTED and self.vouched_at):
                    histories[row[0]].append(self._entry(*row[1:]))
                else:
                    unread.add(row[0])
        fresh = BitMap(histories)
        longer = (fresh & (self.decided | unread)) | (unread & self.read)
        for numbers in chunked(longer, 500):
            histories.update({number: [] for number in numbers})
            among = f"number IN ({', '.join(['%s'] * len(numbers))})"
            for row in sorted(rows_of(DECISIONS + among, [self.field, position, *numbers])):
                histories[row[0]].append(self._entry(*row[1:]))
        self.read |= fresh
        self.decided |= fresh | unread
        return histories

    def _entry(
        self,
        position: int,
        stored: str | None,
        undoes: int | None,
        level: int,
        author: int | None,
        how: str,
        queue: str,
        version_seen: int | None,
        key: str,
    ) -> Entry:
        value = None if stored is None else stored == "true"
        job = key.partition(":")[0] if how == IMPORTED else ""
        return self.timeline.entry(position, value, undoes, level, author, how, queue, version_seen, job)


def reader_of(review: Review, certificate: Certificate | None, request_version: int) -> Reader:
    terms = (certificate.pk if certificate else None, request_version, review.vouchings.count())
    memory = _memory(review.matter.uuid, review.pk, *terms)
    if not memory:
        memory.append(Reader(review, *terms))
    return memory[0]


def catch_up(review: Review, terms: Terms) -> None:
    with reader_of(review, terms.certificate, terms.request_version).at(counters_of(review)[0]):
        pass


def vouched_for(review: Review) -> tuple[BitMap, BitMap]:
    """The documents that count as read only on a supervisor's word, and the relevant ones among them."""
    if not review.vouchings.exists():
        return BitMap(), BitMap()
    terms = terms_of(review)
    with reader_of(review, terms.certificate, terms.request_version).at(counters_of(review)[0]) as evidence:
        return evidence.vouched.copy(), evidence.vouched & evidence.relevant


def counters_of(review: Review) -> tuple[int, int]:
    """The ledger's position, and the numbers issued."""
    return rows_of(COUNTERS, [review.matter_id])[0]


def rows_of(query: str, terms: list[Any]) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(query, terms)
        return cursor.fetchall()


@lru_cache(maxsize=16)
def _memory(matter: UUID, review: int, certificate: int | None, request_version: int, vouchings: int) -> list[Reader]:
    return []
