from datetime import UTC, datetime

import pytest

from apps.documents.adding import NewDocument, add_documents
from apps.documents.core.content import Content
from apps.matters.models import Counters
from apps.matters.progress import silent
from apps.matters.writes import writing
from apps.modeling import features as building
from apps.modeling.core.counting import METADATA, WORDS
from apps.modeling.features import current_features, features_folder, rebuild_features, update_features


def add(matter, *texts, **headers):
    with writing(matter, None) as write:
        add_documents(write, [NewDocument(Content(kind="text", text=text, **headers)) for text in texts])
        write.audit("documents.added")


def rows(matter, block=WORDS):
    features = current_features(matter)
    return [
        " ".join(sorted(map(features.vocabulary.term, features.block(number, block)[0])))
        for number in range(features.count)
    ]


@pytest.mark.parametrize(("documents", "characters"), [(1000, 1000), (3, 1000), (4, 1)])
def test_each_document_gets_the_row_of_its_number(matter, monkeypatch, documents, characters):
    monkeypatch.setattr(building, "DOCUMENTS_A_QUERY", documents)
    monkeypatch.setattr(building, "CHARACTERS_A_BATCH", characters)
    texts = ["", "gas", "", "", "oil", "coal", ""]
    add(matter, *texts)
    assert current_features(matter) is None
    update_features(matter, silent)
    assert rows(matter) == texts


def test_headers_are_features_unless_the_document_is_unrankable(matter):
    add(matter, "gas", "", sender="ann", to="bob", cc="cy", date=datetime(2001, 5, 14, tzinfo=UTC))
    update_features(matter, silent)
    assert rows(matter, METADATA) == ["month:2001-5 person:ann person:bob person:cy", ""]


def test_an_update_reads_only_what_is_new(matter):
    add(matter, "gas", "oil")
    update_features(matter, silent)
    add(matter, "coal")
    reports = []
    for _ in range(2):
        update_features(matter, lambda stage, done, total: reports.append((done, total)))
    assert (reports, rows(matter), current_features(matter).version) == ([(1, 1)], ["gas", "oil", "coal"], 2)


def test_damaged_features_are_made_again(matter):
    add(matter, "gas")
    update_features(matter, silent)
    next(features_folder(matter).glob("columns.*")).write_bytes(b"")
    update_features(matter, silent)
    assert rows(matter) == ["gas"]


def test_features_ahead_of_a_restored_database_are_made_again(matter):
    add(matter, "gas", "oil")
    update_features(matter, silent)
    Counters.objects.update(documents=1)
    update_features(matter, silent)
    assert rows(matter) == ["gas"]


def test_the_old_features_serve_during_a_rebuild(matter):
    add(matter, "gas")
    update_features(matter, silent)
    add(matter, "oil")
    served = []
    rebuild_features(matter, lambda *report: served.append(rows(matter)))
    assert (served, rows(matter)) == ([["gas"]], ["gas", "oil"])
