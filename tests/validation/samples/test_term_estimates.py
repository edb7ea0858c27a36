import pytest

from apps.matters.jobs import run_job


@pytest.fixture
def report(review, sampling):
    client, url = sampling.sam.client, f"{sampling.sam.matter_url}term-reports/"

    def run(**more):
        started = client.post(url, {"terms": ["pipeline", "soup", "zebra"], "field": review.field_id, **more}).json()
        run_job(review.matter.jobs.get(pk=started["job"]["id"]))
        return client.get(f"{url}{started['id']}/").json()

    return run


def test_terms_are_estimated_from_finished_samples_only(sampling, report, supervisor, pages_as):
    drawn = sampling.code(sample := sampling.draw("richness", 20, seed="agreed"))
    assert "basis" not in report()["totals"]
    sampling.post(sample, "finish")
    done = report()
    pipeline, soup, zebra = done["rows"]
    recall = sum(name.startswith("pipe") for name in drawn) / sum(map(sampling.truth, drawn))
    assert 0 < recall < 1
    assert pipeline["recall"]["estimate"] == done["totals"]["recall"]["estimate"] == recall
    assert (pipeline["precision"]["estimate"], soup["precision"]["estimate"], zebra["precision"]) == (1, 0, None)
    assert zebra["recall"]["high"] == 0

    pages, page = pages_as(supervisor), f"/matters/acme/term-reports/{done['id']}/"
    assert "Richness sample 1 (20 of the documents searched" in pages.get(page).text
    export = f"{sampling.sam.matter_url}term-reports/{done['id']}/export.csv"
    plain, ours = (b"".join(sampling.sam.client.get(export + asked)).decode() for asked in ("", "?work_product=true"))
    assert "Recall, low (%)" in ours and f'"{round(recall * 100, 1)}"' in ours and "Richness sample 1" in ours
    assert "ecall" not in plain and "sample" not in plain


@pytest.mark.usefixtures("unconfined")
def test_what_was_read_joins_a_sample_of_the_unread_and_overlapping_samples_are_left_out(sampling, report):
    sampling.finished("search", 2, query="golf")
    assert report()["totals"]["basis"]["covered"] == 10
    for n in range(10):
        sampling.rae.decide(f"pipe{n}")
    sampling.finished("elusion", 12, seed="agreed")
    done = report()
    assert [(each["name"], each["read"]) for each in done["totals"]["basis"]["samples"]] == [("Elusion test 1", 12)]
    pipeline = done["rows"][0]
    assert pipeline["precision"] == {"low": 1, "estimate": 1, "high": 1}
    assert pipeline["recall"]["low"] < 0.5 < pipeline["recall"]["high"] < 1
    assert report(scope="NOT soup")["totals"]["basis"]["covered"] == 50
