"""Keeping a matter's features in step with its documents."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from django.db.models import Max, QuerySet
from filelock import FileLock

from apps.documents.models import Document
from apps.documents.viewing import numbers_issued
from apps.matters.models import Matter
from apps.matters.progress import Progress
from apps.modeling.core.store import DamagedFeatures, Features, Source, open_features
from apps.modeling.core.writer import FeatureWriter

STAGE = "Making features"
DOCUMENTS_A_QUERY = 1000
CHANGES_AT_ONCE = 100
SOURCE_COLUMNS = ("number", "text__content", "subject", "sender", "to", "cc", "date", "kind")
LONGEST_TEXT = 20_000_000  # More would tell the model nothing, and could take more memory than there is.
CHARACTERS_A_BATCH = 4_000_000


def features_folder(matter: Matter) -> Path:
    return matter.folder / "features"


def current_features(matter: Matter) -> Features | None:
    """None before the first load. Raises DamagedFeatures, which `update_features` mends."""
    return open_features(features_folder(matter))


def update_features(matter: Matter, progress: Progress) -> None:
    """Add the documents that have no features yet, and redo those that have changed."""
    with _lock(matter):
        try:
            features = current_features(matter)
        except DamagedFeatures:
            features = None
        total = numbers_issued(matter)
        if features is None or features.count != total or _revised(matter, features.manifest.revised).exists():
            # Features that are ahead of the database belong to another history, as after restoring a backup.
            _write(matter, total, progress, afresh=features is None or features.count > total)


def rebuild_features(matter: Matter, progress: Progress) -> None:
    """Make them all again. The old ones serve until the new are whole."""
    with _lock(matter):
        _write(matter, numbers_issued(matter), progress, afresh=True)


def _lock(matter: Matter) -> FileLock:
    matter.folder.mkdir(parents=True, exist_ok=True)
    return FileLock(matter.folder / "features.lock")


def _revised(matter: Matter, since: int) -> QuerySet[Document]:
    return Document.objects.filter(matter=matter, revised__gt=since)


def _write(matter: Matter, total: int, progress: Progress, *, afresh: bool) -> None:
    writer = FeatureWriter(features_folder(matter), afresh=afresh)
    first = writer.count
    revisions = _revised(matter, writer.revised)
    revised = revisions.aggregate(last=Max("revised"))["last"] or writer.revised
    changed = iter(revisions.filter(number__lt=first).values_list("number", flat=True))
    while numbers := list(islice(changed, CHANGES_AT_ONCE)):
        rows = Document.objects.numbered(matter, numbers).filter(rankable=True).values_list(*SOURCE_COLUMNS)
        writer.override(dict.fromkeys(numbers, Source("")) | {number: _source(*source) for number, *source in rows})
    writer.revised = revised
    while (start := writer.count) < total:
        for sources in _batches(matter, start, min(start + DOCUMENTS_A_QUERY, total)):
            writer.append(sources)
        progress(STAGE, writer.count - first, total - first)
        total = numbers_issued(matter)  # A large load has this run beside it, and is still adding.
    writer.publish()


def _batches(matter: Matter, start: int, stop: int) -> Iterator[list[Source]]:
    """A source for every number in the range, in batches of bounded size."""
    rows = Document.objects.of(matter, start, stop).filter(rankable=True).values_list(*SOURCE_COLUMNS)
    batch: list[Source] = []
    characters = 0
    for number, text, *headers in rows.iterator(chunk_size=50):
        batch += [Source("")] * (number - start - len(batch))
        batch.append(_source(text, *headers))
        characters += len(text or "")
        if characters > CHARACTERS_A_BATCH:
            yield batch
            start, batch, characters = number + 1, [], 0
    yield batch + [Source("")] * (stop - start - len(batch))


def _source(text: str, *headers: Any) -> Source:
    return Source(text[:LONGEST_TEXT], *headers)
