import re
from decimal import Decimal
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from apps.coding.models import Decision
from apps.documents.models import Document
from apps.matters.jobs import run_job
from apps.matters.models import Job
from apps.matters.writes import writing
from apps.modeling.learning.choosing import choose_learner
from apps.modeling.reviews import create_review
from apps.modeling.rounds import run_round
from apps.queues.side_queues import open_side_queue

HOSTILE = "<script>alert(1)</script>"


@pytest.fixture
def sam(review, desk, supervisor):
    """Round 0 has the request alone, and round 1 twelve decisions."""
    review.seed = 1  # It decides the order of documents that all but tie.
    review.save(update_fields=["seed"])
    sam = desk(supervisor)
    run_round(review)
    for topic in ("pipe", "weld", "golf", "tax"):
        for n in range(3):
            sam.decide(f"{topic}{n}", topic in ("pipe", "weld"))
    run_round(review)
    return sam


@pytest.fixture
def page(review, pages_as, supervisor):
    client, root = pages_as(supervisor), f"/matters/acme/reviews/{review.pk}/model/"

    def visit(path="", **posted):
        answer = client.post(root + path, posted, follow=True) if posted else client.get(root + path, follow=True)
        assert answer.status_code == 200
        return answer.text

    return visit


def answer(desk, path):
    run_job(Job.objects.get(pk=desk.post(path, 202)["job"]["id"]))
    return desk.get(path)["answer"]


def downloaded(desk, path):
    return b"".join(desk.client.get(desk.url + path).streaming_content).decode()


def test_the_shown_contributions_add_up_to_the_score_that_is_shown_everywhere(review, sam, page, add_texts):
    add_texts(long="pipeline leaks cracked weld seams golf outing taxes forms holiday party lunch menu soup due friday")
    run_round(review)
    why = sam.get("documents/long/explanation/")
    assert [row["part"] for row in why["contributions"] if row["part"] != "term"] == ["intercept", "others"]
    assert why["contributions"][-1]["points"] and {"seams", "taxes"} & {row["word"] for row in why["contributions"]}
    assert sum(Decimal(str(row["points"])) for row in why["contributions"]) == Decimal(str(why["score"]))

    table = page("documents/?id=long").partition('id="contributions"')[2].partition("</table>")[0]
    *parts, total = (Decimal(cell.replace("−", "-")) for cell in re.findall(r'<td class="number">(.*?)<', table))
    assert sum(parts) == total == Decimal(str(why["score"]))

    score, column = why["score"], f"score{review.pk}"
    assert round(sam.client.get(f"{sam.matter_url}documents/long/scores/").json()[0]["score"], 2) == score
    query = {"q": f"score:{score - 0.01:.2f}..{score + 0.01:.2f}", "columns": [column]}
    found = sam.client.get(f"{sam.matter_url}search/", query).json()["results"]
    assert [(each["id"], each["values"][column]) for each in found] == [("long", score)]
    assert any(each["low"] <= score < each["high"] and each["unread"] for each in sam.get("dashboard/")["scores"])
    assert f'"Score in round 2","","","{score}"' in downloaded(sam, "documents/long/explanation.csv")


@pytest.mark.parametrize("learner", ["svm", "knn"])
def test_the_nearest_coded_examples_are_shown_for_any_learner(review, sam, page, learner):
    choose_learner(review, learner=learner, actor=None)
    run_round(review)
    why, terms = sam.get("documents/weld0/explanation/"), sam.get("terms/")["terms"]
    assert [each["document"] for each in why["examples"]] == ["weld1", "weld2", "pipe0", "pipe1", "pipe2"]
    assert (why["taught_as"], why["examples"][0]["words"][0]) == (True, "cracked")
    assert (why["contributions"] is None, terms is None) == (learner == "knn",) * 2
    assert "weld1" in page("documents/50/") and ("pipeline</span>" in page()) == (learner == "svm")


def test_rounds_are_replayed_compared_and_checked_for_overfitting(review, sam, page):
    replay = answer(sam, "rounds/0/replay/")
    assert replay["replays"][0]["digest"] == review.rounds.get(number=0).head_digest
    assert (replay["head_size"], replay["head"][0]["document"][:4]) == (60, "pipe")
    assert review.matter.audit_entries.get(event="round.replayed").details["same"]
    assert "gave the same ranking" in page("rounds/0/") and page("rounds/").count(">Same<") == 1

    moved = answer(sam, "rounds/0/comparison/1/")
    assert moved["ranking"]["documents"] == 48 and moved["ranking"]["risers"][0]["document"].startswith("weld")
    assert "cracked" in [each["word"] for each in moved["terms"]["risers"]]
    assert "cracked" in page("rounds/", first=0, second=1) and Job.objects.count() == 2

    assert answer(sam, "rounds/0/fit/") is None and "Round 0 had 0 and 0" in page("rounds/0/")
    for n in range(10):
        sam.decide(f"lunch{n}", bool(n % 2))  # Nothing that they share tells these apart.
    run_round(review)
    fit = answer(sam, "rounds/2/fit/")
    assert fit["training"]["auc"] > fit["cross_validated"]["auc"] > 0.5 and "Cross-validated" in page()
    tables = {"rounds.csv": "svm", "terms.csv": "pipeline", "rounds/0/replay.csv": "pipe0", "rounds/2/fit.csv": "AUC"}
    for path, text in (tables | {"rounds/0/comparison/1.csv": "cracked"}).items():
        assert text in downloaded(sam, path)


def test_nothing_is_told_of_a_document_to_be_coded_blind(review, sam, page, member, desk):
    answer(sam, "rounds/0/replay/")
    answer(sam, "rounds/0/comparison/1/")
    auditor = desk(user := member("aud", "supervisor"))
    with writing(review.matter, None) as write:
        open_side_queue(
            write, review, name="Again", numbers=range(50, 60), purpose=Decision.Purpose.BLIND, members=[user]
        )
    for path in ("documents/pipe5/explanation/", "rounds/0/replay/", "rounds/0/comparison/1/"):
        told = [bool(re.search(r"'document': 'weld\d", str(each.get(path)))) for each in (sam, auditor)]
        assert told == [True, False]
    for path in ("documents/weld5/explanation/", "documents/weld5/explanation.csv"):
        assert auditor.client.get(auditor.url + path).status_code == 409


def test_reviewers_reach_none_of_it_and_text_stays_text(review, sam, page, desk, reviewer, pages_as):
    Document.objects.update(subject=HOSTILE, name=HOSTILE)
    answer(sam, "rounds/0/replay/")
    answer(sam, "rounds/0/comparison/1/")
    rae, pages = desk(reviewer), pages_as(reviewer)
    for path in ("", "documents/0/", "documents/?id=pipe0", "rounds/", "rounds/0/", "rounds/0/comparison/1/"):
        assert HOSTILE not in page(path)
        assert pages.get(f"/matters/acme/reviews/{review.pk}/model/{path}").status_code == 404
    for path in ("terms/", "terms.csv", "rounds.csv", "documents/pipe0/explanation/", "rounds/0/replay/"):
        assert [each.client.get(each.url + path).status_code for each in (sam, rae)] == [200, 404]
    rae.post("rounds/0/replay/", 404)


def test_what_cannot_be_answered_says_why(review, sam, page, add_texts):
    assert "It has rounds 0 to 1" in sam.post(f"rounds/{10**30}/replay/", 404)["detail"]
    assert "two different rounds" in page("rounds/", first=1, second=1)
    assert "No document has the id" in page("documents/?id=nothing")
    add_texts(late="pipeline", empty="")
    assert "loaded after the newest round" in page("documents/60/")
    run_round(review)
    assert "it has no text" in page("documents/61/")
    review.rounds.get(number=2).model_path.unlink()
    assert "being trained again" in page("documents/60/") and "being trained again" in page()


def test_the_command_replays_and_fails_on_a_difference(matter, review, sam):
    call_command("replay", "acme", "Leaks", "--all", stdout=(out := StringIO()))
    assert [line.split("\t")[:2] for line in out.getvalue().splitlines()] == [["0", "same"], ["1", "same"]]
    Decision.objects.filter(number=20).update(value=True)
    with pytest.raises(CommandError, match="1 of 1 did not give"):
        call_command("replay", "acme", str(review.pk), stdout=out)
    assert "different" in out.getvalue()
    create_review(matter, name="New", request="golf", actor=None)
    for name, said in {"New": "no rounds yet", "Other": "does not name one review"}.items():
        with pytest.raises(CommandError, match=said):
            call_command("replay", "acme", name)
