import pytest

from apps.modeling.reviews import create_review
from apps.validation.audits.auditing import draw_audit, finish_audit
from apps.validation.certificates import planning
from apps.validation.certificates.closing import close_review, reopen_review
from apps.validation.core.schedule import Plan

WELDS = [f"weld{n}" for n in range(4)]


@pytest.fixture
def sam(desk, supervisor):
    """Has found two documents about the pipeline, and none about welding."""
    sam = desk(supervisor)
    sam.decide("pipe0")
    sam.decide("pipe1")
    return sam


def check(desk):
    return desk.get("missed/")["topic_check"]


def code(desk, **queue):
    for name in desk.post("next/", 200, count=50, **queue)["order"]:
        desk.decide(name, name.startswith(("pipe", "weld")), **queue)


def lacking(comparison):
    return [(sorted(miss["id"] for miss in row["named"]), row["found"]) for row in comparison["lacking"]]


def test_an_elusion_test_shows_nothing_until_finished_and_is_not_held_against_itself(
    review, fit, sam, supervisor, pages_as
):
    assert check(sam) is None
    assert sam.client.get(f"{sam.url}missed/topics.csv").status_code == 409
    fit()
    before, sample = check(sam), sam.post("samples/", 201, kind="elusion", size=15)
    assert [(point["found"], point["topics"]) for point in before["curve"]] == [(0, 0), (1, 1), (2, 1)]
    code(sam, queue=sample["queue"])
    assert check(sam) == before

    sam.post(f"samples/{sample['id']}/finish/", 200)
    after = check(sam)
    assert (after["found"], after["sampled"]["misses"], after["sampled"]["novel"]) == (2, 6, 4)
    assert lacking(after["sampled"]) == [(WELDS, 0)]
    [row] = after["sampled"]["lacking"]
    page = pages_as(supervisor).get(f"{review.get_absolute_url()}missed/").text
    assert all(said in page for said in (row["label"], row["named"][0]["page"], "It cannot show"))
    assert f'"{row["query"]}","4","0","4","weld' in sam.client.get(f"{sam.url}missed/topics.csv").getvalue().decode()


def test_an_audit_counts_once_finished_even_after_closing(review, fit, sam, desk, supervisor, reviewer):
    fit()
    audit = draw_audit(review, auditors=[reviewer], actor=supervisor)
    code(desk(reviewer), queue=audit.queue.key)
    close_review(review, actor=supervisor)
    closed = check(sam)
    assert (closed["frozen"], closed["sampled"]["samples"], closed["sampled_since_closing"]) == (True, [], None)

    finish_audit(audit, actor=supervisor)
    sam.decide("weld0")
    later = check(sam)
    assert later | {"sampled_since_closing": None} == closed
    assert lacking(later["sampled_since_closing"]) == [(WELDS, 0)]

    reopen_review(review, actor=supervisor)
    assert lacking(check(sam)["sampled"]) == [(WELDS, 0)]
    draw_audit(review, auditors=[supervisor], actor=supervisor)
    assert lacking(check(sam)["sampled"]) == [([], 0)]  # Sam now has them to code blind.


def test_a_topic_found_since_the_draw_is_still_listed_and_closing_outlasts_a_new_fit(
    review, fit, sam, supervisor, add_texts
):
    fit()
    sample = sam.post("samples/", 201, kind="elusion", size=15)
    code(sam, queue=sample["queue"])
    sam.post(f"samples/{sample['id']}/finish/", 200)
    add_texts(late="faulty welding")
    sam.decide("late")
    close_review(review, actor=supervisor)
    closed = check(sam)
    assert (lacking(closed["sampled"]), closed["sampled"]["novel"], closed["seen"]) == ([(WELDS, 1)], 0, 2)
    fit(2)
    closed["sampled"]["lacking"][0]["query"] = None
    assert check(sam) == closed


def test_coded_draws_are_misses_and_a_review_may_close_before_it_has_topics(matter, fit, desk, supervisor, monkeypatch):
    review = create_review(matter, name="Drawn", request="leak", complete=True, actor=None)
    sam = desk(supervisor, review)
    sam.decide("pipe0")
    monkeypatch.setattr(planning, "plan_for", lambda *_, **__: Plan(1.0, False, None))
    code(sam)
    close_review(review, actor=supervisor)
    fit()
    result = check(sam)
    assert (result["frozen"], result["found"], result["sampled"]["misses"]) == (False, 1, 7)
    assert lacking(result["sampled"]) == [(WELDS, 0)]
