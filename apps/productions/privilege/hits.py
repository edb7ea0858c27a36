"""What each of the screen's queries finds. It is kept in a file, until the search index changes."""

import json
from base64 import b64decode, b64encode
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from pyroaring import FrozenBitMap

from apps.analytics.people.building import ORIGINALS
from apps.documents.core.bitmaps import bitmap_of
from apps.documents.core.disk import draft_for
from apps.matters.errors import Refusal
from apps.matters.jobs import ACTIVE
from apps.matters.models import Job, Matter
from apps.matters.progress import Progress, silent
from apps.productions.privilege.registering import SCREENING
from apps.search.core.nodes import Words
from apps.search.indexing import COLUMN
from apps.search.searching import BadQuery, Searcher


@dataclass(frozen=True)
class Hits:
    by_query: dict[str, FrozenBitMap]
    failures: dict[str, str]  # Why a query can no longer be run, as when its custodian was withdrawn.


def hits_of(searcher: Searcher, queries: Collection[str], progress: Progress = silent) -> Hits:
    path, edition = _path(searcher.matter), _edition(searcher)
    found = {query: hits for query, hits in _kept(path, edition).items() if query in queries}
    missing, failures = [query for query in queries if query not in found], {}
    for done, query in enumerate(missing, 1):
        try:
            found[query] = _find(searcher, query)
        except BadQuery as error:
            failures[query] = error.reason
        searcher.forget()
        progress("Screening for privilege", done, len(missing))
    if len(missing) > len(failures):
        packed = {query: b64encode(hits.serialize()).decode() for query, hits in found.items()}
        with draft_for(path) as draft:
            draft.write_text(json.dumps({"edition": edition, "hits": packed}))
    return Hits(found, failures)


def not_yet_run(searcher: Searcher, queries: Collection[str]) -> set[str]:
    return set(queries) - _kept(_path(searcher.matter), _edition(searcher)).keys()


def screening_job(matter: Matter) -> Job | None:
    """While it runs, whoever needs the screen's hits has to run its new queries too."""
    return matter.jobs.filter(kind=SCREENING, state__in=ACTIVE).order_by("pk").last()


def run_screening(job: Job, progress: Progress) -> None:
    update_hits(job.matter, progress)


def update_hits(matter: Matter, progress: Progress) -> None:
    """After a load, so that no page has to."""
    if screen := matter.privilege_screens.last():
        with suppress(Refusal):  # Another load has overtaken the index, and will come here itself.
            hits_of(Searcher(matter, supervises=False), screen.since, progress)


def rebuild_hits(matter: Matter, progress: Progress) -> None:
    _path(matter).unlink(missing_ok=True)
    update_hits(matter, progress)


def hit_faults(matter: Matter) -> Iterator[str]:
    if not _path(matter).exists():
        return
    with suppress(Refusal):  # The index has a check of its own.
        searcher = Searcher(matter, supervises=False)
        for query, hits in _kept(_path(matter), _edition(searcher)).items():
            if _find(searcher, query) != hits:
                yield f"The privilege screen's stored hits are wrong. `rebuild {matter.slug}` mends this."
                return
            searcher.forget()


def _find(searcher: Searcher, query: str) -> FrozenBitMap:
    """Mail converted from Notes or Exchange may have its people's names only in further headers."""
    found, index = searcher.search(query), searcher.index
    further = frozenset(COLUMN + header for header in ORIGINALS) & index.fields
    if further and isinstance(found.query, Words) and not found.query.field:
        return FrozenBitMap(found.documents | bitmap_of(index.count(found.query.span, further).numbers))
    return FrozenBitMap(found.documents)


def _path(matter: Matter) -> Path:
    return matter.folder / "privilege-hits.json"


def _edition(searcher: Searcher) -> str:
    return json.dumps([searcher.index.marks, searcher.matter.time_zone], sort_keys=True)


def _kept(path: Path, edition: str) -> dict[str, FrozenBitMap]:
    try:
        status = path.stat()
        kept_for, hits = _read(path, (status.st_ino, status.st_mtime_ns, status.st_size))
    except (OSError, ValueError, KeyError):
        return {}
    return hits if kept_for == edition else {}


@lru_cache(maxsize=8)
def _read(path: Path, version: tuple[int, int, int]) -> tuple[str, dict[str, FrozenBitMap]]:
    kept = json.loads(path.read_text())
    return kept["edition"], {query: FrozenBitMap.deserialize(b64decode(hits)) for query, hits in kept["hits"].items()}
