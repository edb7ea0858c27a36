"""Keeping a matter's features in step with its documents."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.db.models import Max, QuerySet
from filelock import FileLock
from more_itertools import chunked

from apps.documents.models import Document
from apps.documents.numbers import numbers_issued
from apps.matters.models import Matter
from apps.matters.progress import Progress
from apps.modeling.core.arrays import Manifest, remove_other_arrays
from apps.modeling.core.latent import KINDS, latent_space, remove_other_lineages
from apps.modeling.core.store import DamagedFeatures, Features, Source, open_features
from apps.modeling.core.writer import FeatureWriter
from apps.modeling.preparation.models import PreparationVersion, in_force, latest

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
    with features_lock(matter):
        features, version = _readable(matter), in_force(matter)
        # A job may have been killed after it published the latest version, and before it said so.
        if features and not _follows(features, version) and _follows(features, newest := latest(matter)):
            version = newest
        _catch_up(matter, features, version, progress)


def rebuild_features(matter: Matter, progress: Progress) -> None:
    """Make them all again. The old ones serve until the new are whole."""
    with features_lock(matter):
        _catch_up(matter, None, in_force(matter), progress)


def switch_features(matter: Matter, version: PreparationVersion, progress: Progress) -> None:
    """Make them under another preparation, unless that is done. The caller holds `features_lock`."""
    _catch_up(matter, _readable(matter), version, progress)


@contextmanager
def temporary_features(version: PreparationVersion, progress: Progress) -> Iterator[Features]:
    """Features of the version's matter, in a folder of their own. The version need not be saved."""
    with TemporaryDirectory(prefix="features-") as folder:
        yield _written(Path(folder), version, progress, afresh=True).weighed()


def follows_record(matter: Matter, features: Features) -> bool:
    """Whether they were made as the database says: by the preparation in force, or by one that is coming in."""
    return _follows(features, in_force(matter)) or _follows(features, latest(matter))


def source_of(document: Document) -> Source:
    rows = Document.objects.filter(pk=document.pk, rankable=True).values_list(*SOURCE_COLUMNS[1:])
    return _source(*row) if (row := rows.first()) else Source("")


def features_lock(matter: Matter) -> FileLock:
    matter.folder.mkdir(parents=True, exist_ok=True)
    return FileLock(matter.folder / "features.lock")


def _readable(matter: Matter) -> Features | None:
    try:
        return current_features(matter)
    except DamagedFeatures:
        return None


def _follows(features: Features, version: PreparationVersion) -> bool:
    made = features.manifest.preparation_version, features.preparation, features.manifest.passages
    return made == (version.version, version.preparation, version.removed)


def _catch_up(matter: Matter, features: Features | None, version: PreparationVersion, progress: Progress) -> None:
    total = numbers_issued(matter)
    # Features that are ahead of the database belong to another history, as after restoring a backup.
    afresh = features is None or features.count > total or not _follows(features, version)
    if features and not afresh and features.count == total and not _revised(matter, features.manifest.revised).exists():
        return
    try:
        _publish(_written(features_folder(matter), version, progress, afresh=afresh), version, progress)
    except Exception:
        # Or what was begun would keep a full disk full.
        published = _readable(matter)
        remove_other_arrays(features_folder(matter), published.manifest if published else Manifest())
        raise


def _publish(writer: FeatureWriter, version: PreparationVersion, progress: Progress) -> None:
    unpublished, preparation = writer.weighed(), version.preparation
    if preparation.latent in KINDS and unpublished.count:
        progress("Finding themes", 0, None)  # Now, so that no round has to wait for them.
        latent_space(unpublished, preparation.latent, preparation.latent_dimensions)
    writer.publish()
    remove_other_lineages(unpublished)


def _revised(matter: Matter, since: int) -> QuerySet[Document]:
    return Document.objects.filter(matter=matter, revised__gt=since)


def _written(folder: Path, version: PreparationVersion, progress: Progress, *, afresh: bool) -> FeatureWriter:
    matter = version.matter
    total = numbers_issued(matter)
    writer = FeatureWriter(
        folder,
        afresh=afresh,
        preparation=version.preparation,
        preparation_version=version.version,
        passages=version.removed,
    )
    first = writer.count
    revisions = _revised(matter, writer.revised)
    revised = revisions.aggregate(last=Max("revised"))["last"] or writer.revised
    changed = revisions.filter(number__lt=first).values_list("number", flat=True)
    for numbers in chunked(changed, CHANGES_AT_ONCE):
        rows = Document.objects.numbered(matter, numbers).filter(rankable=True).values_list(*SOURCE_COLUMNS)
        writer.override(dict.fromkeys(numbers, Source("")) | {number: _source(*source) for number, *source in rows})
    writer.revised = revised
    while (start := writer.count) < total:
        for sources in batches(matter, start, min(start + DOCUMENTS_A_QUERY, total)):
            writer.append(sources)
        progress(STAGE, writer.count - first, total - first)
        total = numbers_issued(matter)  # A large load has this run beside it, and is still adding.
    return writer


def batches(matter: Matter, start: int, stop: int) -> Iterator[list[Source]]:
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
