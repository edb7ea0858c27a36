import pytest

from apps.modeling.core.store import Source, open_features
from apps.modeling.core.writer import FeatureWriter


@pytest.fixture(autouse=True)
def compiled_scanner(monkeypatch):
    """Texts this short would otherwise never reach it."""
    monkeypatch.setattr("apps.modeling.core.counting.FEW_CHARACTERS", 0)


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "features"


@pytest.fixture
def publish(folder):
    """publish(["a text", Source(...)]) adds documents and returns the new version."""

    def add(documents, afresh=False):
        writer = FeatureWriter(folder, afresh=afresh)
        writer.append([Source(each) if isinstance(each, str) else each for each in documents])
        writer.publish()
        return open_features(folder)

    return add
