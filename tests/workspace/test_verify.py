import shutil

import pytest

from apps.coding.models import Decision
from apps.documents.builders import build_derived
from apps.documents.models import Text
from apps.matters.progress import silent
from apps.modeling.features import features_folder
from apps.modeling.rounds import run_round
from apps.workspace.verifying import matter_faults


@pytest.fixture
def faults(matter, unconfined, review, desk, reviewer, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks(execute=True):
        desk(reviewer).decide("pipe0")
    run_round(review)
    assert list(matter_faults(matter, silent)) == []
    return lambda: " ".join(matter_faults(matter, silent))


def test_a_lost_text_is_found(faults):
    Text.objects.first().delete()
    assert "59 texts" in faults()


def test_an_altered_decision_is_found(faults):
    Decision.objects.update(value=False)
    assert "Decision 1 was altered" in faults()


def test_rebuild_mends_lost_derived_files(matter, review, faults):
    shutil.rmtree(features_folder(matter))
    shutil.rmtree(review.folder)
    assert "rebuild acme" in faults()
    build_derived(matter, silent, "rebuild")
    assert faults() == ""
