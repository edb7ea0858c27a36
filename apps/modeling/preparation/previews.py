"""One document under a preparation that need not be saved."""

from pathlib import Path
from tempfile import TemporaryDirectory

from apps.documents.models import Document
from apps.modeling.core.counting import Source
from apps.modeling.core.preparation import Preparation
from apps.modeling.core.store import DamagedFeatures, Features
from apps.modeling.core.text.steps import Steps, steps_of
from apps.modeling.core.writer import FeatureWriter
from apps.modeling.features import current_features, source_of
from apps.modeling.preparation.samples import draft, sample

# Together under `counting.FEW_CHARACTERS`, so that a web process never loads numba.
SAMPLE, CHARACTERS_OF_EACH, CHARACTERS = 150, 5000, 100_000


def preview(document: Document, preparation: Preparation) -> Steps:
    """The weights are the stored ones if those were counted so. If not, idf is estimated from a sample."""
    matter, source = document.matter, source_of(document)
    removed = draft(matter, preparation).removed
    if (features := _stored(document, preparation, removed)) is not None:
        return steps_of(features, document.number, source, estimated=False)
    others = sample(matter, SAMPLE, CHARACTERS_OF_EACH)
    others.pop(document.number, None)
    sources: list[Source] = [source._replace(text=source.text[:CHARACTERS]), *others.values()]
    with TemporaryDirectory() as folder:
        writer = FeatureWriter(Path(folder), afresh=True, preparation=preparation, passages=removed)
        writer.append(sources)
        return steps_of(writer.weighed(), 0, source, estimated=True)


def _stored(document: Document, preparation: Preparation, removed: list[str]) -> Features | None:
    try:
        features = current_features(document.matter)
    except DamagedFeatures:
        return None
    if features is None or document.number >= features.count or (document.revised or 0) > features.manifest.revised:
        return None
    same = features.preparation.counting == preparation.counting and {*features.manifest.passages} == {*removed}
    return features if same else None
