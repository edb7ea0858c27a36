import gc
import tempfile
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from apps.modeling.core import counting, store, writer
from apps.modeling.core.arrays import MANIFEST, TYPES
from apps.modeling.core.counting import METADATA, WORDS
from apps.modeling.core.preparation import DEFAULT
from apps.modeling.core.store import DamagedFeatures, Source, open_features
from apps.modeling.core.text.tokeniser import Tokeniser
from apps.modeling.core.writer import FeatureWriter

text_terms = Tokeniser(DEFAULT).terms

texts = st.text(max_size=12) | st.lists(st.sampled_from(["gas", "Gas", "deals", "été", "合同"])).map(" ".join)


def terms(features, number, block=WORDS):
    columns, counts = features.block(number, block)
    return {features.vocabulary.term(column): count for column, count in zip(columns, counts, strict=True)}


@settings(max_examples=40)
@given(
    st.lists(st.tuples(st.lists(texts, max_size=12), st.dictionaries(st.integers(0, 40), texts)), max_size=4),
    st.sampled_from([0, 1000]),
)
def test_any_history_of_loads_and_overrides_holds_the_latest_text(history, most_remembered):
    gc.freeze()  # The writer collects whenever it forgets, and would go through all of numba each time.
    expected = []
    with tempfile.TemporaryDirectory() as scratch, pytest.MonkeyPatch.context() as patch:
        patch.setattr(writer, "MOST_REMEMBERED", most_remembered)
        patch.setattr(writer, "ROWS_AT_ONCE", 5)
        for version, (added, changed) in enumerate(history, 1):
            segment = FeatureWriter(Path(scratch))
            segment.append([Source(text) for text in added])
            expected += added
            changed = {number: text for number, text in changed.items() if number < len(expected)}
            segment.override({number: Source(text) for number, text in changed.items()})
            expected = [changed.get(number, text) for number, text in enumerate(expected)]
            segment.publish()

            features = open_features(Path(scratch))
            assert (features.version, features.count) == (version, len(expected))
            assert [terms(features, number) for number in range(features.count)] == [
                Counter(text_terms(text)) for text in expected
            ]
            assert features.rankable.tolist() == [bool(text.strip()) for text in expected]
            assert len(set(features.vocabulary.hashes)) == len(features.vocabulary) == len(features.idf)
            assert len(features.scales) == len(features.block_ends) - 1
            assert np.isfinite(features.scales).all()


@settings(max_examples=60)
@given(st.lists(st.lists(texts, min_size=1, max_size=5), min_size=1, max_size=4), st.integers(1, 100))
def test_counts_are_the_same_wherever_the_compiled_scanner_takes_over(batches, switch):
    def counted(few):
        names = []

        def place(new):
            names.extend(new)
            return np.arange(len(names) - len(new), len(names))

        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(counting, "FEW_CHARACTERS", few)
            counter = counting.TermCounter(place)
            counts = [counter.count([Source(text) for text in batch]) for batch in batches]
        return names, [(part.dtype, part.tolist()) for batch in counts for part in batch]

    assert counted(0) == counted(switch) == counted(10**9)


def test_a_large_vocabulary_is_counted_exactly_across_batches(folder):
    random = np.random.default_rng(0)
    documents = [" ".join(f"w{rank}" for rank in random.zipf(1.2, 300)) for _ in range(60)]
    segment = FeatureWriter(folder)
    for start in range(0, 60, 20):
        segment.append([Source(text) for text in documents[start : start + 20]])
    segment.publish()
    features = open_features(folder)
    assert [terms(features, number) for number in range(60)] == [Counter(text.split()) for text in documents]


def test_metadata_is_a_block_of_its_own(publish):
    date = datetime(2001, 5, 14, tzinfo=UTC)
    features = publish([Source("gas", "Deals", "Ann <ann@acme.com>", "bob@acme.com", "Cy Dunn", date)])
    assert terms(features, 0) == {"gas": 1, "deal": 1}
    assert terms(features, 0, METADATA) == {
        "subject:deal": 1,
        "person:ann@acme.com": 1,
        "person:bob@acme.com": 1,
        "person:cy dunn": 1,
        "domain:acme.com": 2,
        "month:2001-5": 1,
    }


def test_a_document_with_any_text_can_be_ranked(publish):
    assert publish(["", " \n", "x" * 100, "?!"]).rankable.tolist() == [False, False, True, True]


def test_a_count_stops_at_the_most_a_byte_holds(publish):
    assert terms(publish(["gas " * 256]), 0) == {"gas": 255}


def test_a_version_is_opened_once_and_outlives_its_files(folder, publish):
    assert open_features(folder) is None
    old = publish(["gas"])
    assert open_features(folder) is old
    new = publish(["oil", "coal"], afresh=True)
    assert (terms(old, 0), terms(new, 0), new.version) == ({"gas": 1}, {"oil": 1}, 2)
    assert len(list(folder.iterdir())) == len(TYPES) + 1


@pytest.mark.parametrize("afresh", [False, True])
def test_what_a_killed_writer_left_is_neither_seen_nor_kept(folder, publish, afresh):
    before = publish(["gas"])
    FeatureWriter(folder, afresh=afresh).append([Source("half written words")] * 3)
    assert open_features(folder) is before
    after = publish(["oil"])
    assert [terms(after, number) for number in range(after.count)] == [{"gas": 1}, {"oil": 1}]
    assert len(list(folder.iterdir())) == len(TYPES) + 1


def test_small_loads_keep_idf_until_they_add_up(publish):
    first = publish(["gas oil"] + ["coal"] * 99)
    second = publish(["gas wind"])
    assert second.manifest.files == first.manifest.files
    assert second.idf[:3].tolist() == first.idf.tolist()
    third = publish(["gas"] * 10)
    assert third.idf[0] < first.idf[0]


def test_overridden_text_does_not_count_towards_idf(folder, publish):
    publish(["gas", "oil", "oil"])
    segment = FeatureWriter(folder)
    segment.override({2: Source("coal")})
    segment.publish()
    assert len(set(open_features(folder).idf)) == 1


def test_only_an_added_document_can_be_overridden(folder):
    with pytest.raises(ValueError, match="added"):
        FeatureWriter(folder).override({0: Source("gas")})


@pytest.mark.parametrize("name", [*TYPES, MANIFEST])
def test_a_file_cut_short_is_reported(folder, publish, name):
    publish(["gas deal"])
    (path,) = (path for path in folder.iterdir() if name in (path.stem, path.name))
    path.write_bytes(path.read_bytes()[:-1])
    with pytest.raises(DamagedFeatures):
        open_features(folder)


def test_a_missing_file_is_reported(folder, publish):
    (folder / publish(["gas"]).manifest.files["columns"]).unlink()
    with pytest.raises(DamagedFeatures, match="missing"):
        open_features(folder)


def test_a_reader_overtaken_by_a_writer_gets_the_newer_version(folder, publish, monkeypatch):
    publish(["gas"])
    stale = [(folder / MANIFEST).read_bytes()]
    newer = publish(["oil"], afresh=True)
    read = store._read_manifest
    monkeypatch.setattr(store, "_read_manifest", lambda folder: stale.pop() if stale else read(folder))
    assert open_features(folder) is newer
