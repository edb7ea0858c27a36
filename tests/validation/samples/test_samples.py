import pytest
from pyroaring import BitMap

from apps.documents.models import Document
from apps.matters.core.rounding import precisely
from apps.matters.jobs import create_job
from apps.matters.writes import writing
from apps.modeling.reviews import create_review
from apps.queues.models import SideQueue
from apps.validation.core.drawing import draw_sample
from apps.validation.core.intervals import count_interval
from apps.validation.models import Sample
from apps.validation.samples.checking import sample_faults
from apps.validation.samples.wording import latest_samples

pytestmark = pytest.mark.usefixtures("unconfined")

PIPES = [f"pipe{n}" for n in range(10)]


def test_an_elusion_test_is_drawn_coded_blind_and_read(review, sampling, numbers, unread, supervisor, pages_as):
    for name in PIPES[:6]:
        sampling.rae.decide(name)
    sampling.rae.decide("golf0", False)
    unread([name for name in numbers if name not in PIPES[:6]], True)
    sample = sampling.draw("elusion", 12, seed=" agreed ")
    frame = BitMap(numbers.values()) - BitMap(numbers[name] for name in [*PIPES[:6], "golf0"])
    served = sampling.rae.post("next/", 200, count=200, queue=sample["queue"])
    assert [numbers[name] for name in served["order"]] == draw_sample("agreed", 12, frame)
    assert not any(document["values"] or document["highlights"] for document in served["documents"])

    *most, last = served["order"]
    sampling.code(sample, most)
    unread([last], False, "imported")
    partly, page = sampling.get(sample), f"/matters/acme/reviews/{review.pk}/samples/{sample['id']}/"
    assert (partly["stage"], partly["left"], partly["result"], partly["record"]["counts"]) == (
        "unfinished",
        1,
        None,
        None,
    )
    assert "unfinished" in sampling.post(sample, "finish", 409)["detail"]
    assert "has no result" in sampling.table(sample, "documents")
    assert sampling.sam.get("queues/")["results"] == []
    sampling.sam.post(f"queues/{sample['queue'].removeprefix('side-')}/close/", 404)
    pages = pages_as(supervisor)
    assert "11 of its 12 documents read" in (text := pages.get(page).text) and "in the sample" not in text

    sampling.code(sample, [last])
    sampling.rae.decide(next(name for name in PIPES[6:] if name not in served["order"]))
    assert "fully coded" in sampling.post(sample, "abandon", 409, reason="It looks bad")["detail"]
    text, done = pages.post(page + "finish/", follow=True).text, sampling.get(sample)
    relevant = sum(map(sampling.truth, served["order"]))
    low, _, high = count_interval(hits=relevant, sample=12, frame=53, confidence=0.95)
    assert relevant and done["result"]["relevant"] == relevant
    assert [done["result"]["recall"][end] for end in ("low", "high")] == [6 / (6 + high), 6 / (6 + low)]
    assert f"{low} to {high} of the 53 are responsive" in done["sentence"] and done["sentence"] in text
    assert "had found 6 by then" in done["sentence"] and "the parties had agreed" in done["sentence"]
    assert [each.sentence for each in latest_samples(review)] == [done["sentence"]]
    assert sampling.table(sample, "documents").count('"blind"') == 12
    assert done["sentence"] in sampling.table(sample, "result")


def test_only_its_own_reader_changes_an_answer_and_only_until_the_end(sampling, unread):
    sampling.sam.decide("pipe0")
    sample = sampling.draw("search", 50, query="id:pipe0 OR id:pipe1 OR id:pipe2 OR id:pipe3 OR id:pipe4")
    keys = sampling.code(sample, PIPES[1:4])
    sampling.sam.decide("pipe4")
    sampling.rae.post("undo/", key=keys["pipe1"], queue=sample["queue"])
    assert sampling.served(sample) == ["pipe1"]
    sampling.rae.decide("pipe1", False, queue=sample["queue"])
    sampling.sam.decide("pipe0", False)
    unread(["pipe2"], False)
    done = sampling.post(sample, "finish")
    assert done["result"]["count"] == {"low": 4, "estimate": 4, "high": 4}
    assert "2 were read outside its blind queue" in done["sentence"]
    sampling.rae.decide("pipe3", False, queue=sample["queue"])
    again = sampling.post(sample, "finish")
    assert again["result"] == done["result"] and "1 would now be responsive, not 4" in again["notes"][0]


def test_a_sample_cannot_be_quietly_drawn_again(review, sampling, desk, supervisor):
    first = sampling.draw("richness", 5)
    assert not first["record"]["seed_agreed"] and len(first["record"]["seed"]) == 32
    assert "Richness sample 1 is unfinished" in sampling.draw("richness", 5, 409)["detail"]
    sampling.post(first, "abandon", 400, reason=" ")
    assert "The reason: Too small" in sampling.post(first, "abandon", reason="Too small")["sentence"]
    assert sampling.served(first) == [] and "abandoned" in sampling.post(first, "finish", 409)["detail"]
    second = sampling.finished("richness", 3)
    assert second["sentence"].endswith("1 earlier sample of this kind was drawn: no. 1 was abandoned.")
    other = create_review(review.matter, name="Afresh", request="leak", field=review.field, actor=None)
    assert desk(supervisor, other).post("samples/", 201, kind="richness", size=3)["name"] == "Richness sample 3"
    assert sampling.get(second)["sentence"].endswith("1 later sample of this kind was drawn: no. 3 is unfinished.")


def test_documents_that_cannot_be_read_do_not_hold_up_the_result(sampling, numbers):
    sample = sampling.draw("search", 10, query="pipeline")
    for name, change in {
        "pipe0": {"rankable": False, "exception": "encrypted: it needs a password"},
        "pipe1": {"state": Document.State.WITHDRAWN},
        "pipe2": {"state": Document.State.SET_ASIDE},
        "pipe3": {"rankable": False},
    }.items():
        Document.objects.filter(identifier=name).update(**change)
    sampling.code(sample, PIPES[4:])
    assert sampling.get(sample)["left"] == 1  # A picture has no text, but can be looked at.
    sampling.code(sample, ["pipe3"])
    done = sampling.post(sample, "finish")
    assert [done["result"][name] for name in ("frame", "sample", "relevant")] == [9, 9, 7]
    for told in ("1 document could not be opened", "1 document was set aside", "1 of them drawn, was withdrawn"):
        assert told in done["sentence"]


def test_a_changed_meaning_overtakes_a_sample_and_a_rewording_does_not(sampling, unread):
    sampling.rae.decide("golf0", False)
    done, running = sampling.finished("search", 2, query="tax"), sampling.draw("elusion", 2)
    sampling.code(running)
    sampling.sam.post("requests/", 201, request="leaks of pipelines", change="wording")
    assert sampling.get(running)["stage"] == "coded"
    sampling.sam.post("requests/", 201, request="leaks or golf", change="widening")
    assert sampling.get(running)["stage"] == "overtaken"
    assert "meaning has changed" in sampling.post(running, "finish", 409)["detail"]
    assert "whose meaning has changed since" in sampling.get(done)["sentence"]
    sampling.post(running, "abandon", reason="Widened")
    unread(["golf0"], False)  # It was read, but not under this request.
    assert sampling.served(sampling.draw("search", 1, query="id:golf0")) == ["golf0"]


def test_the_culled_are_served_from_outside_the_scope(review, sampling, supervisor, pages_as):
    assert "culls nothing" in sampling.draw("culled", 5, 400)["detail"]
    search = sampling.sam.client.post(f"{sampling.sam.matter_url}saved-searches/", {"name": "In", "query": "NOT weld"})
    sampling.sam.client.put(f"{sampling.sam.url}scope/", {"search": search.json()["id"]})
    sample = sampling.draw("culled", 4)
    assert "Sample 1: 4 to read" in pages_as(supervisor).get("/matters/acme/").text
    sampling.code(sample)
    assert sampling.sam.get("scope/")["relevant_outside"] == 0
    assert "4 of the 20 documents culled on" in sampling.post(sample, "finish")["sentence"]
    assert sampling.sam.get("scope/")["relevant_outside"] == 4


def test_bad_input_is_refused_and_draws_nothing(review, sampling):
    for kind, size, more, told in [
        ("other", 5, {}, "kind is one of"),
        ("richness", 10_001, {}, "10000"),
        ("richness", 5, {"confidence": "nan"}, "valid number"),
        ("richness", 5, {"query": "golf"}, "takes a query"),
        ("control", 5, {"depth": 11}, "cut-off"),
        ("control", 60, {}, "none to learn from"),
        ("search", 5, {"query": "(golf"}, "At character"),
        ("search", 5, {"query": "zebra"}, "finds nothing"),
    ]:
        assert told in str(sampling.draw(kind, size, 400, **more))
    sampling.rae.post("samples/", 404, kind="richness", size=5)
    with writing(review.matter, None) as write:
        create_job(write, "load", title="More", arguments={}, send=False)
    assert "A load is running" in sampling.draw("richness", 5, 409)["detail"]
    assert not Sample.objects.exists()


def test_verify_draws_each_sample_again(matter, sampling):
    sampling.finished("richness", 3)
    assert list(sample_faults(matter)) == []
    sample = Sample.objects.get()
    SideQueue.objects.update(drawn=sample.queue.drawn[::-1])
    assert "not what its seed draws" in next(sample_faults(matter))
    Sample.objects.update(answers=[[number, not relevant, source] for number, relevant, source in sample.answers])
    assert "does not match the audit log" in next(sample_faults(matter))
    Sample.objects.all().delete()
    assert "its record is gone" in next(sample_faults(matter))


def test_the_pages_lead_from_a_search_and_from_the_calculator_to_a_draw(review, supervisor, reviewer, pages_as, api_as):
    pages, root = pages_as(supervisor), f"/matters/acme/reviews/{review.pk}/samples/"
    assert "/matters/acme/search/sample/?q=golf" in pages.get("/matters/acme/search/?q=golf").text
    form = pages.get("/matters/acme/search/sample/?q=golf", follow=True)
    assert "golf</textarea>" in form.text
    drawn = pages.post(form.request["PATH_INFO"], {"query": "golf", "size": 4, "confidence": 0.9, "seed": "<b>"})
    assert "&lt;b&gt;" in pages.get(drawn.url).text
    pages.post(drawn.url + "abandon/", {"reason": "<b>Why"})
    assert "The reason: &lt;b&gt;Why" in pages.get(root).text
    assert "<strong>2,401</strong>" in pages.get(root + "size/?margin=2").text
    assert "Enter a number" in pages.get(root + "size/?margin=nan").text
    for richness, warned in (("1%25", True), ("50", False)):
        assert ("too few for" in pages.get(f"{root}size/?margin=5&expected={richness}").text) == warned
    assert api_as(supervisor).get("/api/v1/matters/acme/sample-size/?margin=0.05").json()["size"] == 385
    rae = pages_as(reviewer)
    assert {rae.get(path).status_code for path in (root, drawn.url, root + "new/elusion/")} == {404}


@pytest.mark.parametrize(
    ("share", "shown"), [(0, "0%"), (1, "100%"), (31 / 3000, "1.03%"), (0.000004, "0.0004%"), (0.99996, "99.996%")]
)
def test_a_share_is_never_rounded_to_none_or_all(share, shown):
    assert precisely(share) == shown
