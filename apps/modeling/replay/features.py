"""The features that a past round was fitted on."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from filelock import FileLock

from apps.documents.models import Document
from apps.matters.errors import Refusal
from apps.matters.models import Matter
from apps.matters.progress import Progress
from apps.modeling.core.arrays import FORMAT, Manifest
from apps.modeling.core.editions import reweighed, surviving
from apps.modeling.core.preparation import Preparation
from apps.modeling.core.store import DamagedFeatures, Features, open_features
from apps.modeling.core.writer import FeatureWriter
from apps.modeling.features import batches, current_features, features_folder
from apps.modeling.models import Round

KEPT, REWEIGHED, REMADE = "kept", "reweighed", "remade"
NAMED = 3


@dataclass(frozen=True)
class PastFeatures:
    features: Features
    source: str
    doubts: tuple[str, ...] = ()  # Why they may not be quite what the round had.


def manifest_of(round_: Round) -> Manifest:
    """Only the first round on a version of the features holds it."""
    holders = round_.review.rounds.filter(number__lte=round_.number, manifest__isnull=False)
    recorded = holders.order_by("-number").values_list("manifest", flat=True).first()
    if not recorded or (recorded["lineage"], recorded["version"]) != (
        round_.settings.get("lineage"),
        round_.features_version,
    ):
        raise Refusal(f"The record of which features round {round_.number} used is missing from the database.")
    if recorded["format"] != FORMAT:
        raise Refusal(f"Round {round_.number} used features in the format of an earlier release, which made them.")
    return Manifest(**recorded)


def kept_features(round_: Round) -> Features | None:
    """At once, or not at all."""
    return surviving(features_folder(round_.review.matter), manifest_of(round_))


@contextmanager
def features_of(round_: Round, progress: Progress) -> Iterator[PastFeatures]:
    """What has to be made again is made in a folder of its own, and review goes on undisturbed."""
    if features := kept_features(round_):
        yield PastFeatures(features, KEPT)
        return
    matter, then, now = round_.review.matter, manifest_of(round_), None
    with suppress(DamagedFeatures):
        now = current_features(matter)
    with _scratch(round_) as scratch:
        if now and now.lineage == then.lineage and len(now.numbers) >= then.lengths["numbers"]:
            progress("Weighing terms as they were", 0)
            yield PastFeatures(reweighed(now, then, scratch), REWEIGHED)
        else:
            yield PastFeatures(_remade(matter, then, scratch, progress), REMADE, tuple(_doubts(round_, then)))


@contextmanager
def _scratch(round_: Round) -> Iterator[Path]:
    """Within the matter, as it holds the client's words. Its name is fixed, so a job that was killed clears it."""
    folder = round_.review.folder / f"replay-{round_.number}"
    with FileLock(folder.with_suffix(".lock")):
        shutil.rmtree(folder, ignore_errors=True)
        try:
            yield folder
        finally:
            shutil.rmtree(folder, ignore_errors=True)


def _remade(matter: Matter, then: Manifest, scratch: Path, progress: Progress) -> Features:
    """In the batches of the time. They decide the order of columns, and so the last digit of every sum."""
    preparation = Preparation.of(then.preparation)
    writer = FeatureWriter(scratch, afresh=True, preparation=preparation, passages=then.passages)
    published = {count for _, count, _ in then.editions}
    for start, stop in pairwise([0, *then.batches]):
        writer.append([source for batch in batches(matter, start, stop) for source in batch])
        if stop in published:
            writer.publish()
        progress("Making the features again", stop, then.count)
    if not then.batches:
        writer.publish()
    features = open_features(scratch)
    assert features
    return features


def _doubts(round_: Round, then: Manifest) -> Iterator[str]:
    gone = "The round's features have been replaced, by a rebuild or a change of text preparation."
    changed = Document.objects.of(round_.review.matter, 0, then.count).filter(revised__gt=then.revised)
    withdrawn = changed.filter(state=Document.State.WITHDRAWN).count()
    revised = changed.exclude(state=Document.State.WITHDRAWN)
    if count := revised.count():
        names = ", ".join(revised.values_list("identifier", flat=True)[:NAMED]) + (", …" if count > NAMED else "")
        yield f"{gone} Documents revised since the round: {count:,} ({names}). Their earlier text is not kept."
    if withdrawn:
        yield f"{gone} Documents withdrawn since the round: {withdrawn:,}. Their text was erased."
    if overridden := then.lengths["numbers"] - then.count:
        yield f"{gone} Texts that had been revised before the round: {overridden:,}. Their first wording is not kept."
    if round_.settings.get("latent", "none") != "none":
        yield f"{gone} Its latent themes went with them, and had to be fitted again."
