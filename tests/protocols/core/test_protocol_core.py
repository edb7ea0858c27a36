import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.modeling.core import ranker
from apps.modeling.core.store import Source, open_features
from apps.modeling.core.writer import FeatureWriter
from apps.protocols.core import simulator
from apps.protocols.core.choosing import Lines, mixed
from apps.protocols.core.cutting import agreement, classes_at, curve, extended, suggested
from apps.protocols.core.nearness import diverse, nearness
from apps.protocols.core.protocol import SAL, SIMILARITY, SPL, Mix, Protocol, Stage, Standing, is_stable, stage_of
from apps.protocols.core.simulator import ReviewerError, coded_with, reading_order
from apps.protocols.core.validating import validate
from apps.validation.core.control import cut_offs

TOPICS = ["pipeline leak weld", "weld seam crack", "lunch soup menu", "golf outing friday", "tax forms due"]
TEXTS = [f"{TOPICS[n % 5]} word{'abcdefg'[n % 7]} own{n}" for n in range(200)] + [""]
ANSWERS = np.array(["weld" in text for text in TEXTS])
PROTOCOLS = [Protocol(), Protocol(mix=Mix(2, 1, 1)), Protocol(SAL), Protocol(SPL), Protocol(SPL, by_hand=True)]


@pytest.fixture(scope="module")
def features(tmp_path_factory):
    writer = FeatureWriter(folder := tmp_path_factory.mktemp("features"), afresh=True)
    writer.append([Source(text) for text in TEXTS])
    writer.publish()
    return open_features(folder)


@pytest.mark.parametrize("protocol", [*PROTOCOLS, Protocol(SIMILARITY)])
def test_every_protocol_reads_each_document_once_and_repeats_with_its_seed(features, protocol):
    first, again = (reading_order(features, "pipeline leak", ANSWERS, protocol, batch=50, at_least=999) for _ in "12")
    assert sorted(first.order) == list(range(len(TEXTS))) and first.order.tolist() == again.order.tolist()


@pytest.mark.parametrize("protocol", PROTOCOLS[2:])
def test_a_simulated_control_set_never_trains_even_as_a_seed(features, protocol, monkeypatch):
    fits, fit = [], ranker.fit

    def watched(features, request, numbers, relevant, **options):
        fits.append((set(numbers.tolist()), set(options["held_out"])))
        return fit(features, request, numbers, relevant, **options)

    monkeypatch.setattr(simulator.ranker, "fit", watched)
    reading = reading_order(features, "pipeline leak", ANSWERS, protocol, seeds=range(100))
    control = set(reading.order[: reading.control].tolist())
    assert len(control) == 20 and control & set(range(100)) and len(fits) == len(reading.measures) + 1
    assert all(held == control and not trained & control for trained, held in fits)


def test_other_fields_teach_only_by_what_has_been_read_outside_the_control_set(features):
    def order(others):
        return reading_order(features, "leak", ANSWERS, Protocol(SPL, rounds=3), other_fields=others, at_least=999)

    others = ANSWERS[:, None].copy()
    reading = order(others)
    assert reading.order.tolist() != order(None).order.tolist()
    others[np.r_[reading.order[: reading.control], reading.order[reading.control + reading.training :]]] ^= True
    assert order(others).order.tolist() == reading.order.tolist()


def test_spl_stops_at_seven_rounds_unless_told_otherwise(features):
    for rounds, expected in ((None, 7), (2, 2)):
        reading = reading_order(features, "leak", ANSWERS, Protocol(SPL, rounds=rounds, round_size=5, patience=50))
        assert (len(reading.measures), reading.training) == (expected, 5 * expected)


def test_the_stages_follow_one_another():
    sal, rising = Protocol(SAL, patience=2), [0.2, 0.5, 0.6]
    standings = {
        Stage.CONTROL: Standing(),
        Stage.SEEDS: Standing(True),
        Stage.TRAINING: Standing(True, rising),
        Stage.FREEZE: Standing(True, [*rising, 0.62, 0.55]),
        Stage.CUT_OFF: Standing(frozen=True),
        Stage.REVIEW: Standing(frozen=True, cut=True, to_read=1),
        Stage.VALIDATION: Standing(frozen=True, cut=True),
        Stage.DONE: Standing(frozen=True, cut=True, validated=True),
    }
    assert [stage_of(sal, standing) for standing in standings.values()] == list(standings)
    assert not any(is_stable(sal, measures) for measures in ([0, 0, 0, 0], [None] * 4, [0.6, 0.6], [0.6, 0.63, 0.6]))


@given(st.tuples(*[st.integers(0, 9)] * 3).filter(any), st.integers(0, 10**6))
def test_any_run_of_places_is_shared_as_the_mix_says(parts, place):
    lines = Lines(*np.arange(600).reshape(3, 200))
    chosen = np.array(mixed(Mix(*parts), lines, {0, 200, 400}, place=place, count=100))
    assert len(set(chosen) - {0, 200, 400}) == 100
    assert np.abs(np.bincount(chosen // 200, minlength=3) - 100 * np.array(parts) / sum(parts)).max() < 4


def test_diverse_documents_are_of_the_topics_not_yet_read(features):
    chosen = diverse(features, np.array([0, 1, 5, 6]), np.arange(10, 200), 3, seed=0)
    assert sorted(chosen % 5) == [2, 3, 4]


def test_similarity_classes_documents_with_their_seeds_and_leaves_the_rest_grey(features):
    near = nearness(features, np.array([0, 2]), np.array([True, False]), [("golf outing friday", False)])
    assert near[0, 0] == pytest.approx(1) and near[1, 2] == pytest.approx(1)
    classes = classes_at(near, np.arange(5, len(TEXTS)), [0.22, 0.22])
    assert [set((each % 5).tolist()) for each in classes] == [{0}, {1, 4}, {2, 3}]
    assert sum(map(len, classes)) == 195


def test_the_suggested_cut_off_reaches_the_target_and_stops_short_of_the_next_control_document():
    cuts = cut_offs(-np.arange(100.0))
    points = curve(cuts, [0, -8, -27, -50, -90], [True, True, True, False, True])
    assert [suggested(points, target).depth for target in (0.5, 0.75, 0.8)] == [25, 50, 100]
    assert suggested(curve(cuts, [0, -4, None], [True, False, True]), 1).depth == 3


def test_later_documents_are_put_on_the_frozen_scale_and_no_frozen_score_moves():
    frozen, again = np.array([[3, 1, 2, -np.inf]]), np.array([[130, 110, 120, 125, 115, -np.inf]])
    assert extended(frozen, again).tolist() == [[3, 1, 2, 2.5, 1.5, -np.inf]]
    assert [agreement(frozen, each, [2]) for each in (again, -again[:, :3])] == [1, 0.5]


def test_recall_with_accepted_predictions_is_covered_as_often_as_it_claims():
    random, truth = np.random.default_rng(0), np.r_[np.arange(100) < 60, np.arange(900) < 20]
    samples = ([(n, truth[n]) for n in random.choice(1000, 200, replace=False)] for _ in range(40))
    frame = {"frame": 1000, "accepted_in_frame": 100, "found": 20, "confidence": 0.9}
    recalls = [validate(sample, range(100), **frame).recall for sample in samples]
    assert np.mean([each.low <= 0.8 <= each.high for each in recalls]) >= 0.9
    assert np.mean([each.estimate for each in recalls]) == pytest.approx(0.8, abs=0.03)
    assert max(each.high - each.low for each in recalls) < 0.6


def test_a_reviewer_errs_at_the_rates_given():
    truth = np.arange(20_000) < 10_000
    coded = coded_with(truth, ReviewerError(0.2, 0.05), seed=1)
    assert [coded[truth].mean(), coded[~truth].mean()] == pytest.approx([0.8, 0.05], abs=0.015)
