"""What has been released to guests, and taking it back."""

from collections.abc import Iterable
from functools import partial

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from more_itertools import chunked
from pyroaring import BitMap

from apps.documents.bulk import rows_having
from apps.matters.models import Matter
from apps.matters.writes import Write
from apps.productions.models import Release, Released

AT_ONCE = 500


def released(matter: Matter) -> BitMap:
    """All that has ever been open to a guest, also if it was withdrawn since: they may have read it."""
    return BitMap(_ever_open(matter).values_list("number", flat=True))


def releases_holding(matter: Matter, numbers: Iterable[int]) -> dict[int, list[Released]]:
    """By number, its rows in the releases that have been open, withdrawn ones too. Each has its `release`."""
    keys = [key for _, key in rows_having(_ever_open(matter), "number", list(numbers), "pk")]
    rows = Released.objects.select_related("release__matter").defer("text", "heading").in_bulk(keys)
    holding: dict[int, list[Released]] = {}
    for key in sorted(rows):
        holding.setdefault(rows[key].number, []).append(rows[key])
    return holding


def withdraw_from_releases(write: Write, numbers: Iterable[int], why: str = "clawback") -> int:
    """For good, and their snapshots are erased. Returns how many places in releases that emptied."""
    standing = Released.objects.filter(release__matter=write.matter, withdrawn_at=None)
    if not (found := rows_having(standing, "number", list(numbers), "pk", "release", "place", "pages")):
        return 0
    keys = [key for _, key, *_ in found]
    for some in chunked(keys, AT_ONCE):
        rows = Released.objects.filter(pk__in=some)
        rows.update(withdrawn_at=timezone.now(), text="", heading={}, pages=0)
    releases = write.matter.releases.in_bulk({release for _, _, release, *_ in found})
    for release in releases.values():
        own = sorted(number for number, _, holder, *_ in found if holder == release.pk)
        write.audit("release.withdrawn_from", release=release.number, numbers=own, why=why)
    paths = [Released(release=releases[release], place=place).path for _, _, release, place, pages in found if pages]
    for path in paths:
        transaction.on_commit(partial(path.unlink, missing_ok=True))
    return len(found)


def _ever_open(matter: Matter) -> QuerySet[Released]:
    shown = matter.releases.filter(state__in=[Release.State.OPEN, Release.State.CLOSED])
    return Released.objects.filter(release__in=shown)
