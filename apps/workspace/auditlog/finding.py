"""Finding entries among millions. Every query walks an index from a position, and none counts or skips rows."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from itertools import islice
from zoneinfo import ZoneInfo

from django.db import connection
from django.db.models import QuerySet
from more_itertools import chunked

from apps.documents.models import Document
from apps.matters.errors import Refusal
from apps.matters.models import AuditEntry, Counters, Matter
from apps.productions.clawback.records import still_sealed
from apps.productions.volumes.records import WRITTEN, bates_of
from apps.workspace.auditlog.wording import kind_of

TABLE = AuditEntry._meta.db_table
# Entries are in order of time, but for this much that the clocks of two machines may differ.
SKEW = timedelta(minutes=5)
OF_VOLUMES = ("volume.staged", "volume.finalised", "volume.downloaded", "volume.copied", "volume.delivered")
AT_ONCE = 500
NOBODY = "(system)"  # No user name has brackets.


@dataclass(frozen=True)
class Filter:
    person: str = ""
    kind: str = ""
    document: str = ""
    since: date | None = None  # Both days are included, in the matter's time zone.
    until: date | None = None


class Finder:
    """The entries that a filter finds, of those that there were when it was made."""

    def __init__(self, matter: Matter, asked: Filter) -> None:
        self.matter, self.asked, self.head = matter, asked, Counters.objects.get(pk=matter.pk).audit
        self.actor = "" if asked.person == NOBODY else asked.person or None
        self.start = _midnight(matter, asked.since) if asked.since else None
        self.stop = _midnight(matter, asked.until + timedelta(days=1)) if asked.until else None
        self.low = self._first_from(self.start - SKEW) if self.start else 1
        self.high = self._first_from(self.stop + SKEW) - 1 if self.stop else self.head
        self.events = None
        if asked.kind or asked.person:
            self.events = [event for event in _distinct("event") if asked.kind in ("", kind_of(event))]
        self.number: int | None
        self.positions: set[int] | None
        self.number, self.positions = _about(matter, asked.document) if asked.document else (None, None)

    def entries(self, *, beyond: int | None = None, rising: bool = False, batch: int = AT_ONCE) -> Iterator[AuditEntry]:
        """Newest first unless `rising`, and starting after the position `beyond`."""
        low, high = self.low, self.high
        if beyond is not None:
            low, high = (max(low, beyond + 1), high) if rising else (low, min(high, beyond - 1))
        while low <= high and (found := self._next(low, high, rising, batch)):
            yield from self.matter.audit_entries.filter(position__in=found).order_by(_order(rising))
            if len(found) < batch:
                return
            low, high = (found[-1] + 1, high) if rising else (low, found[-1] - 1)

    def has_more_than(self, count: int) -> bool:
        return self.high - self.low >= count and len(self._next(self.low, self.high, True, count + 1)) > count

    def _next(self, low: int, high: int, rising: bool, count: int) -> list[int]:
        if self.positions is None and self.events is not None:
            return self._merged(self.events, low, high, rising, count)
        rows = self._narrowed().order_by(_order(rising)).values_list("position", flat=True)
        found: list[int] = []
        if self.positions is None:
            # A stretch at a time: before it has statistics, PostgreSQL would sort all of a range to find its end.
            width = count
            while len(found) < count and low <= high:
                stretch = (low, min(low + width - 1, high)) if rising else (max(high - width + 1, low), high)
                found += rows.filter(position__range=stretch)[: count - len(found)]
                low, high = (stretch[1] + 1, high) if rising else (low, stretch[0] - 1)
                width *= 2
            return found
        left = iter(sorted((each for each in self.positions if low <= each <= high), reverse=not rising))
        while len(found) < count and (some := list(islice(left, AT_ONCE))):
            # Events and people are compared here, or the database might take their index for the better one.
            for position, event, actor in rows.filter(position__in=some).values_list("position", "event", "actor"):
                if (self.events is None or event in self.events) and self.actor in (None, actor):
                    found.append(position)
        return found[:count]

    def _narrowed(self) -> QuerySet[AuditEntry]:
        limits = {"at__gte": self.start, "at__lt": self.stop}
        return self.matter.audit_entries.filter(**{name: at for name, at in limits.items() if at})

    def _merged(self, events: list[str], low: int, high: int, rising: bool, count: int) -> list[int]:
        """Each event's own next few, from its index. `event IN (…)` would sort them all, or scan for a rare one."""
        adapt, way = connection.ops.adapt_datetimefield_value, "ASC" if rising else "DESC"
        given = {"actor =": self.actor, "at >=": adapt(self.start), "at <": adapt(self.stop)}
        given = {test: value for test, value in given.items() if value is not None}
        tests = "".join(f" AND {test} %s" for test in given)
        index = "audit_by_event" if self.actor is None else "audit_by_actor"
        columns = (
            ["event", "matter_id", "position"] if self.actor is None else ["actor", "event", "matter_id", "position"]
        )
        if connection.vendor == "sqlite":
            source, event_is = f"{TABLE} INDEXED BY {index}", "event = %s"
        else:
            # With `=`, PostgreSQL may walk the whole log in the hope of meeting a common event soon.
            source, event_is = TABLE, "event = ANY(ARRAY[%s])"
        one = (
            f"SELECT position FROM {source} WHERE {event_is} AND matter_id = {self.matter.pk:d} "
            f"AND position BETWEEN {low:d} AND {high:d}{tests} "
            f"ORDER BY {', '.join(f'{column} {way}' for column in columns)} LIMIT {count:d}"
        )
        found: list[int] = []
        with connection.cursor() as cursor:
            for some in chunked(events, 100):
                union = " UNION ALL ".join(f"SELECT position FROM ({one}) AS e{n}" for n in range(len(some)))
                cursor.execute(union, [value for event in some for value in (event, *given.values())])
                found += [position for (position,) in cursor.fetchall()]
        return sorted(found, reverse=not rising)[:count]

    def _first_from(self, moment: datetime) -> int:
        times = self.matter.audit_entries.order_by("position").values_list("at", flat=True)
        positions = range(1, self.head + 1)
        return 1 + bisect_left(
            positions, moment, key=lambda n: times.filter(position__range=(n, n + 9)).first() or moment
        )


def people_in(matter: Matter) -> list[str]:
    """The user names in a matter's log, former members' too."""
    names, events = [name for name in _distinct("actor") if name], _distinct("event")
    members = set(matter.memberships.values_list("user__username", flat=True))
    others = [name for name in names if name not in members]
    found = set()
    with connection.cursor() as cursor:
        for some in chunked(others, 200):
            cursor.execute(
                f"WITH people (name) AS (VALUES {', '.join(['(%s)'] * len(some))}) SELECT name FROM people WHERE "
                f"(SELECT 1 FROM {TABLE} WHERE actor = name AND event IN ({', '.join(['%s'] * len(events))}) "
                "AND matter_id = %s ORDER BY actor, event LIMIT 1) = 1",
                [*some, *events, matter.pk],
            )
            found |= {name for (name,) in cursor.fetchall()}
    return sorted(members | found, key=str.casefold)


def _distinct(column: str) -> list[str]:
    """On the whole site, by hopping through an index: one look-up for each value, however many rows have it."""
    with connection.cursor() as cursor:
        cursor.execute(
            f"WITH RECURSIVE seen (name) AS (SELECT min({column}) FROM {TABLE} UNION ALL "
            f"SELECT (SELECT min({column}) FROM {TABLE} WHERE {column} > name) FROM seen WHERE name IS NOT NULL) "
            "SELECT name FROM seen WHERE name IS NOT NULL"
        )
        return [name for (name,) in cursor.fetchall()]


def _about(matter: Matter, identifier: str) -> tuple[int | None, set[int]]:
    """The number of the document with this id, and the positions of the entries about it."""
    named = set(matter.audit_entries.filter(document=identifier).values_list("position", flat=True))
    number = Document.objects.filter(matter=matter, identifier=identifier).values_list("number", flat=True).first()
    if number is None:
        number = still_sealed(matter).filter(identifier=identifier).values_list("number", flat=True).first()
    if number is None:
        if not named:
            raise Refusal(f"No document has or had the id {identifier!r}.")
        return None, named
    loaded = _loaded_at(matter, number)
    positions = {each for each in named if each > loaded}  # A withdrawn document may have had the id before.
    positions |= {loaded, *matter.mentions.filter(number=number).values_list("position", flat=True)}
    if volumes := {each.volume.name for each in bates_of(matter, [number], WRITTEN).get(number, [])}:
        entries = matter.audit_entries.filter(event__in=OF_VOLUMES)
        positions |= {entry.position for entry in entries if entry.details.get("volume") in volumes}
    return number, positions


def _loaded_at(matter: Matter, number: int) -> int:
    """The position of the entry that added it. Each of those is filed under the first number that it issued."""
    with connection.cursor() as cursor:
        cursor.execute(
            f"SELECT m.position FROM {matter.mentions.model._meta.db_table} m WHERE m.matter_id = %s "
            f"AND m.number <= %s AND (SELECT e.event FROM {TABLE} e WHERE e.matter_id = m.matter_id "
            "AND e.position = m.position) = 'documents.added' ORDER BY m.number DESC LIMIT 1",
            [matter.pk, number],
        )
        return (cursor.fetchone() or [0])[0]


def _midnight(matter: Matter, day: date) -> datetime:
    return datetime.combine(day, time(), ZoneInfo(matter.time_zone))


def _order(rising: bool) -> str:
    return "position" if rising else "-position"
