import csv
import io
from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from apps.coding.decisions import VIEWER, code_document
from apps.documents.models import Document
from apps.matters.access import access_matter
from apps.matters.errors import Refusal
from apps.matters.jobs import create_job, run_job
from apps.matters.models import Job
from apps.matters.progress import silent
from apps.matters.writes import writing
from apps.modeling.features import rebuild_features
from apps.reports.studies.checking import study_faults
from apps.reports.studies.planning import cancel_study, plan_study, start_study
from apps.reports.studies.results import Results
from apps.search.saved.saving import save_search
from reviewplatform.celery import app

# The request's words find only the first ten of these twenty, among 60 documents.
QRELS = "".join(f"leaks 0 {name}{n} 1\n" for name in ("pipe", "weld") for n in range(10))


class Crash(BaseException):
    pass


def upload(text=QRELS):
    return SimpleUploadedFile("qrels.txt", text.encode())


@pytest.fixture
def plan(review):
    def make(qrels=QRELS, **options):
        options = {"protocols": ["cal"], "repeats": 1, "start": True} | options
        return plan_study(review, qrels=qrels and upload(qrels), **options, actor=None)

    return make


def rows_after(study, watcher=silent):
    assert run_job(study.job, watcher).error == ""
    study.refresh_from_db()
    return {row.method: row for row in Results(study).rows}


def table(response):
    return list(csv.DictReader(io.StringIO(b"".join(response.streaming_content).decode("utf-8-sig"))))


def test_a_study_is_estimated_started_and_downloaded_through_the_api(review, supervisor, reviewer, api_as):
    api, url = api_as(supervisor), f"/api/v1/matters/acme/reviews/{review.pk}/studies/"
    planned = api.post(url, {"qrels": upload(), "repeats": 2, "batch": 5}, format="multipart").json()
    least, most = planned["results"]["seconds_left"]
    assert (planned["state"], planned["job"], planned["keywords"]) == ("ready", None, "pipeline~ OR leak~")
    assert 0 < least <= most
    url += f"{planned['id']}/"
    assert api.get(f"{url}results.csv").status_code == 409
    job = api.post(f"{url}start/").json()["job"]
    assert api.post(f"{url}start/").status_code == 409
    run_job(Job.objects.get(pk=job["id"]))

    results = api.get(url).json()["results"]
    rows = {row["method"]: row for row in results["rows"]}
    assert list(rows) == ["cal-svm", "sal-svm", "spl-svm", "keywords", "bm25", "similarity", "random"]
    assert [each["mean"] for each in rows["cal-svm"]["reading"]] == [15, 16, 18, 19]
    assert rows["keywords"]["reading"] == [None] * 4
    assert [each["mean"] for each in rows["keywords"]["recall"]] == [0.5] * 3
    assert rows["random"]["reading"][1]["low"] > 30
    assert "CAL (Linear SVM) took the least reading: 16 of 60" in results["sentence"]
    assert "keywords find only 50.0%" in results["sentence"]

    # The table follows from the orders, of which the control set and the training documents are the start.
    orders = [row for row in table(api.get(f"{url}orders.csv")) if row["Method"].startswith("SPL")]
    assert [row["Read as"] for row in orders[:7]] == ["control"] * 6 + ["training"]
    sixteenth = [[int(r["Place"]) for r in orders if (r["Seed"], r["Relevant"]) == (s, "yes")][15] for s in "01"]
    assert float(table(api.get(f"{url}results.csv"))[2]["Read to 80% recall, mean"]) == sum(sixteenth) / 2
    assert api.get(f"{url}chart.svg").content.startswith(b"<svg")
    assert api.get(f"{url}all.xlsx").status_code == 200
    assert api.get(f"{url}chart.csv").status_code == 400
    assert api_as(reviewer).get(url).status_code == 404
    assert not review.matter.decisions.exists()


def test_a_field_must_be_fully_coded_and_a_saved_search_narrows_the_set(review, supervisor, pages_as):
    matter, pages = review.matter, pages_as(supervisor)
    for document in Document.objects.filter(identifier__regex="^(pipe|weld)"):
        values = {review.field.name: document.identifier.startswith("weld")}
        code_document(matter, document, values, key=document.identifier, origin=VIEWER, actor=supervisor)
    url = f"{review.get_absolute_url()}model/studies/new/"
    form = {"field": review.field_id, "protocols": "cal", "learners": ["svm", "1nn"], "request": "cracked"}
    form |= {"name": "<b>Welds", "repeats": "1", "seed_hits": "0", "batch": "5", "misses": "0", "false_alarms": "0%"}
    assert "no value for 40 of the 60 documents in the matter (lunch0," in pages.post(url, form).text
    assert not review.studies.exists()

    search = save_search(access_matter(supervisor, "acme"), name="Seams", query="seam")
    assert "It should take" in pages.post(url, form | {"search": search.pk}, follow=True).text
    study = review.studies.get()
    assert (study.documents, study.relevant) == (20, 10)
    pages.post(f"{study.get_absolute_url()}start/")
    study.refresh_from_db()
    rows = rows_after(study)
    assert rows["cal-svm"].reading[-1].mean == rows["cal-1nn"].reading[-1].mean == 10
    order = study.runs.get(method="cal-svm").order
    assert sorted(memoryview(bytes(order)).cast("I")[:10]) == list(range(50, 60))
    page = pages.get(study.get_absolute_url()).text
    assert "&lt;b&gt;Welds" in page
    assert 'class="gain"' in page


def test_reviewer_error_misleads_the_learner_and_recall_is_of_the_truth(plan):
    careful, careless = (rows_after(plan(batch=2, misses=rate, false_alarms=rate)) for rate in (0, 0.5))
    assert careless["cal-svm"].reading[-1].mean > careful["cal-svm"].reading[-1].mean
    assert careless["bm25"].recall == careful["bm25"].recall
    assert careful["cal-svm"].kept.mean == 1
    assert careless["keywords"].kept.mean < careless["keywords"].recall[1].mean == 0.5


def test_after_a_crash_it_keeps_its_runs_and_ends_as_it_would_have(plan):
    def crash(stage, done, *counts):
        if done == 9:
            raise Crash

    study = plan(repeats=2)
    with pytest.raises(Crash):
        run_job(study.job, crash)
    kept = set(study.runs.values_list("pk", flat=True))
    assert len(kept) == 9
    assert rows_after(study) == rows_after(plan(repeats=2))
    assert kept < set(study.runs.values_list("pk", flat=True))
    assert list(study_faults(study.review.matter)) == []
    study.runs.filter(method="random").update(finds=b"\1\0\0\0")
    assert list(study_faults(study.review.matter)) == ["The results of the study 'Study 1' were altered."]


def test_a_cancelled_study_stops_and_goes_on_afresh_if_the_features_were_rebuilt(plan):
    def cancel(stage, *counts):
        if stage.startswith("CAL (Linear SVM) has found 0 "):
            cancel_study(study, actor=None)

    study = plan()
    assert "cal-svm" not in rows_after(study, cancel)
    assert (study.state, study.runs.count()) == ("cancelled", 4)
    rebuild_features(study.review.matter, silent)
    start_study(study, actor=None)
    assert len(rows_after(study)) == 5
    assert study.state == "done"
    assert len(set(study.runs.values_list("lineage"))) == 1


def test_it_stays_off_the_training_worker_and_lets_waiting_jobs_through(plan, matter):
    study = plan()
    with writing(matter, None) as write:
        other = create_job(write, "mend", title="Mending the index", arguments={"what": "index"})
    Job.objects.filter(pk=other.pk).update(created_at=timezone.now() - timedelta(minutes=1))
    rows_after(study)
    other.refresh_from_db()
    assert other.finished_at < study.finished_at
    assert app.amqp.router.route({}, "apps.matters.tasks.run")["queue"].name == "jobs"


def test_what_the_qrels_leave_out_is_said(plan):
    text = "Exported today\nleaks 0 PIPE1 1\nleaks 0 tax1 0\nleaks 0 gone 2\nfood 0 lunch1 1\n"
    study = plan(text, topic="Leaks")
    assert (study.documents, study.relevant) == (60, 1)
    assert [note.partition(": ")[2] for note in study.notes] == [
        "“Exported today”.",
        "1 id, 1 of them relevant (gone).",
        "58 documents that the file does not list.",
    ]
    assert plan(text, topic="leaks", listed_only=True).documents == 2


def test_a_study_that_cannot_run_is_refused_before_it_starts(plan, review):
    for options, message in [
        ({"qrels": QRELS + "food 0 lunch1 1"}, "has 2 topics. Name one of: leaks, food"),
        ({"qrels": "leaks 0 nobody 1"}, "No id in qrels.txt"),
        ({"qrels": "leaks 0 tax1 0"}, "no document is relevant"),
        ({"listed_only": True}, "every document is relevant"),
        ({"qrels": None, "topic": "leaks"}, "Choose the qrels file"),
        ({"keywords": "(leak"}, "The keywords have a mistake"),
        ({"request": "All documents."}, "Write a keyword query"),
        ({"learners": ["magic"]}, "Choose one learner or more"),
        ({"protocols": ["cal", "sal", "spl"], "learners": ["svm", "knn", "1nn", "rocchio", "bagging"]}, "up to 12"),
        ({"repeats": 0}, "from 1 to 10"),
        ({"misses": float("nan")}, "from 0 to 50%"),
    ]:
        with pytest.raises(Refusal, match=message):
            plan(**options)
    assert not review.studies.exists()
