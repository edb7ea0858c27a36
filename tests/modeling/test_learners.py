from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from django.core.management import CommandError, call_command
from filelock import FileLock

from apps.matters.jobs import run_job
from apps.matters.models import Job
from apps.modeling import lanes, ranking
from apps.modeling.checking import model_faults
from apps.modeling.core.estimates import Size
from apps.modeling.reviews import create_review
from apps.modeling.tasks import train


@pytest.fixture
def sam(desk, supervisor):
    return desk(supervisor)


@pytest.fixture
def choose(sam):
    return lambda learner, **more: sam.client.put(f"{sam.url}learner/", {"learner": learner, **more})


@pytest.fixture
def enlarge(monkeypatch):
    return lambda documents: monkeypatch.setattr(Size, "of", lambda features: Size(documents, 130))


def learners_of(sam):
    return [round_["settings"]["learner"] for round_ in sam.get("rounds/")["results"]][::-1]


def test_the_chosen_learner_runs_the_next_round_and_is_on_record(matter, review, sam, choose):
    train(review.pk)
    assert choose("knn").json()["learner"] == sam.get()["learner"] == "knn"
    train(review.pk)
    assert {name[:4] for name in sam.next(10)} == {"pipe"}
    train(review.pk)  # Serving without a model file has called for no further round.
    assert learners_of(sam) == ["svm", "knn"]
    assert not list(model_faults(matter, documents=60))
    entry = matter.audit_entries.get(event="review.learner_chosen")
    assert entry.details.items() >= {"learner": "knn", "before": "svm", "slow": False}.items()


def test_next_never_runs_a_slow_learner(review, sam, choose):
    choose("knn")
    assert len(sam.next(3)) == 3
    assert learners_of(sam) == ["svm"]
    train(review.pk)
    assert learners_of(sam) == ["svm", "knn"]


def test_next_takes_a_first_round_that_appears_while_a_worker_keeps_the_lock(review, monkeypatch):
    rounds = iter([None, None, "the first round"])
    monkeypatch.setattr(ranking, "newest_round", lambda review: next(rounds))
    with ThreadPoolExecutor(1) as pool, FileLock(review.folder / "round.lock"):
        assert pool.submit(ranking.round_to_serve, review).result(timeout=10) == "the first round"


def test_a_slow_learner_must_be_accepted_and_a_hopeless_one_is_refused(sam, choose, enlarge):
    enlarge(10**6)
    assert "would take about 2 min at 5,000 decisions" in choose("knn").json()["detail"]
    assert sam.get()["learner"] == "svm"
    assert choose("knn", accept_slow=True).status_code == 200
    enlarge(10**8)
    assert "The limit is 30 minutes" in choose("1nn", accept_slow=True).json()["detail"]
    assert choose("svm").status_code == 200
    assert "The learners are svm, " in choose("oracle").json()["detail"]


@pytest.mark.django_db(transaction=True)
def test_a_slow_round_holds_up_no_other_review(matter, review, sam, choose, enlarge):
    choose("knn")
    enlarge(10**6)
    other = create_review(matter, name="Golf", request="golf", actor=None)
    review.refresh_from_db()
    with lanes._slow_lane:  # As if another slow round were running.
        slow = lanes.answer_call(review)
        assert lanes.answer_call(review) is None
        train(other.pk)
        assert other.rounds.count() == 1 and learners_of(sam) == ["svm"]
    slow.join()
    assert learners_of(sam) == ["svm", "knn"]


def test_the_page_shows_estimates_and_keeps_a_refused_choice(review, sam, supervisor, pages_as, enlarge):
    enlarge(10**6)
    client, url = pages_as(supervisor), f"{review.get_absolute_url()}model/"
    refused = client.post(f"{url}learner/", {"learner": "knn"}).text
    assert "cannot keep up" in refused
    assert 'value="knn" checked' in refused
    card = client.post(f"{url}learner/", {"learner": "knn", "accept_slow": "on"}, follow=True).text
    assert "a round will take about 2 min" in card
    assert '"k-nearest neighbours","yes"' in client.get(f"{url}learners.csv").getvalue().decode()


def test_reviewers_neither_see_nor_choose_the_learner(review, desk, reviewer, pages_as):
    rae = desk(reviewer)
    assert rae.client.get(f"{rae.url}learner/").status_code == 404
    assert rae.client.put(f"{rae.url}learner/", {"learner": "knn"}).status_code == 404
    assert pages_as(reviewer).post(f"{review.get_absolute_url()}model/learner/", {"learner": "knn"}).status_code == 404


def test_doubts_are_scored_by_the_reviews_learner(review, sam, choose):
    for n in range(10):
        sam.decide(f"pipe{n}")
        sam.decide(f"golf{n}", False)
    margins = []
    for learner in ("svm", "rocchio"):
        choose(learner)
        run_job(Job.objects.get(pk=sam.post("agreement/scores/", 202)["id"]))
        margins.append(np.load(next(review.folder.glob("margins*.npy"))))
    assert not np.allclose(*margins)


def test_simulate_takes_a_learner_and_warns_of_a_slow_one(review, tmp_path, enlarge, capsys):
    (tmp_path / "topics").write_text('{"id": "t", "request": "pipeline leak"}')
    (tmp_path / "qrels").write_text("t 0 pipe1 1\nt 0 weld1 1\n")

    def run(learner):
        call_command(
            "simulate", "acme", *(f"--{n}={tmp_path / n}" for n in ("topics", "qrels", "run")), learner=learner
        )
        return (tmp_path / "run").read_text()

    enlarge(10**6)
    default = run("svm")
    assert not capsys.readouterr().err
    assert run("1nn") != default
    assert "Nearest neighbour cannot keep up with 1,000,000 documents" in capsys.readouterr().err
    with pytest.raises(CommandError, match="The learners are"):
        run("oracle")
