import shutil

import pytest

from apps.matters.jobs import run_job
from apps.modeling.checking import model_faults
from apps.modeling.features import features_folder
from apps.modeling.reviews import create_review
from apps.modeling.rounds import run_round, warm_up
from apps.modeling.tasks import train


@pytest.fixture
def sam(desk, supervisor):
    return desk(supervisor)


def is_owed_a_round(review):
    review.refresh_from_db()
    return review.calls > review.calls_answered


def kinds(identifiers):
    return {identifier.rstrip("0123456789") for identifier in identifiers}


def test_decisions_lead_to_documents_that_lack_the_requests_words(review, sam):
    for document in sam.next(10):
        sam.decide(document)
    train(review.pk)
    assert kinds(sam.next(10)) == {"weld"}
    assert sam.get().items() >= {"coded": 10, "relevant": 10, "rounds": 2, "trained_on": 10}.items()


def test_rounds_coalesce(review, sam, django_capture_on_commit_callbacks):
    train(review.pk)
    with django_capture_on_commit_callbacks() as callbacks:
        for n in range(5):
            sam.decide(f"pipe{n}")
    assert sum("tasks.train" in repr(callback) for callback in callbacks) == 1
    for _ in range(3):
        train(review.pk)
    assert [round_["trained_on"] for round_ in sam.get("rounds/")["results"]] == [5, 0]


def test_a_round_waits_for_a_full_batch(review, sam):
    sam.client.patch(sam.url, {"batch": 3})
    train(review.pk)
    owed = [sam.decide(f"pipe{n}") and is_owed_a_round(review) for n in range(3)]
    assert owed == [False, False, True]


def test_the_same_decisions_give_the_same_ranking(review, sam):
    sam.decide("pipe0")
    sam.decide("golf0", False)
    run_round(review)
    run_round(review)
    assert len({round_["head_digest"] for round_ in sam.get("rounds/")["results"]}) == 1


def test_a_decision_trains_every_review_of_its_field_and_no_other(matter, review, sam, desk, supervisor):
    same = create_review(matter, name="Same", request="weld", field=review.field, actor=None)
    other = create_review(matter, name="Golf", request="golf", actor=None)
    assert other.field.name == "Golf"
    sam.decide("pipe0")
    for each in (same, other):
        train(each.pk)
    assert [desk(supervisor, each).get()["trained_on"] for each in (same, other)] == [1, 0]


def test_documents_added_during_a_review_join_the_next_round(review, sam, add_texts):
    train(review.pk)
    add_texts(late="pipeline leak")
    train(review.pk)
    assert sam.next(1) == ["late"]


def test_a_review_may_be_made_before_anything_is_loaded(matter, add_texts, api_as, supervisor):
    api = api_as(supervisor)
    made = api.post("/api/v1/matters/acme/reviews/", {"name": "Early", "request": "leak", "certify": False}).json()
    url = f"/api/v1/matters/acme/reviews/{made['id']}/next/"
    assert api.post(url, {}).json()["documents"] == []
    add_texts(golf="golf", leak="leak")
    assert [document["id"] for document in api.post(url, {}).json()["documents"]] == ["leak", "golf"]


@pytest.mark.parametrize(
    ("change", "doubted"),
    [("wording", set()), ("widening", {"weld0"}), ("narrowing", {"pipe0"}), ("both", {"weld0", "pipe0"})],
)
def test_decisions_in_doubt_stop_training_and_are_queued_again(review, sam, change, doubted):
    sam.decide("pipe0", True)
    sam.decide("weld0", False)
    sam.post("requests/", 201, request="pipeline leak or cracked weld", change=change)
    train(review.pk)
    assert sam.get().items() >= {"in_doubt": len(doubted), "trained_on": 2 - len(doubted)}.items()
    assert set(sam.next(60)) & {"pipe0", "weld0"} == doubted
    for document in doubted:
        sam.decide(document)
    assert sam.get().items() >= {"in_doubt": 0, "coded": 2}.items()


def test_a_decision_made_with_the_old_request_on_screen_is_in_doubt_too(sam):
    sam.post("requests/", 201, request="pipeline leak or cracked weld", change="widening")
    sam.decide("weld0", False, request_version=1)
    sam.decide("golf0", False, request_version=2)
    assert sam.get().items() >= {"in_doubt": 1, "coded": 1}.items()


def test_each_reviewer_confirms_a_new_version(sam, desk, reviewer):
    sam.post("requests/", 201, request="leaks", guidance="Drips too.", change="wording")
    sam.post("requests/", 201, request="all leaks", change="wording")
    rae = desk(reviewer)
    given = rae.post("next/", 200)
    assert (given["request"]["guidance"], given["confirmed_version"]) == ("Drips too.", 0)
    rae.post("confirm/", version=3)
    assert rae.post("next/", 200)["confirmed_version"] == 3


def test_the_same_revision_twice_is_refused(sam):
    sam.post("requests/", 201, request="leaks", change="widening")
    assert "unchanged" in sam.post("requests/", 400, request="leaks", change="widening")["detail"]


@pytest.mark.parametrize("lost", ["features", "scores"])
def test_review_goes_on_without_derived_files_and_they_are_made_again(matter, review, sam, lost):
    train(review.pk)
    shutil.rmtree(review.folder if lost == "scores" else features_folder(matter))
    assert list(model_faults(matter, documents=60))
    assert kinds(sam.next(5)) == {"pipe"}
    sam.decide("pipe0")
    train(review.pk)
    if lost == "features":
        run_job(matter.jobs.get(title="Mending the features"))
        train(review.pk)
    assert list(model_faults(matter, documents=60)) == []
    assert sam.get()["trained_on"] == 1


def test_warming_up_leaves_nothing_behind(review, settings):
    before = set(settings.DATA_FOLDER.rglob("*"))
    warm_up()
    assert set(settings.DATA_FOLDER.rglob("*")) == before
