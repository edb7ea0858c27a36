import numpy as np

from apps.modeling.core import layout
from apps.modeling.ranking import all_scores
from apps.modeling.reviews import create_review
from apps.modeling.rounds import run_round
from apps.validation.samples.checking import sample_faults


def test_a_control_document_never_trains_by_any_route(review, sampling, numbers, unread, monkeypatch):
    other = create_review(review.matter, name="Same field", request="weld", field=review.field, actor=None)
    learnt_from, examples = set(), layout.examples

    def watched(features, request, rows, *more):
        learnt_from.update(rows.tolist())
        return examples(features, request, rows, *more)

    def scores():
        for each in (review, other):
            run_round(each)
        return np.array([all_scores(each) for each in (review, other)])

    unread(numbers, False, "imported")
    scores()
    sample = sampling.draw("control", 8)
    drawn = sampling.served(sample)
    monkeypatch.setattr(layout, "examples", watched)
    before = scores()
    assert learnt_from == {number for name, number in numbers.items() if name not in drawn}

    viewer = f"{sampling.sam.matter_url}documents/{drawn[0]}/coding/"
    assert sampling.sam.client.post(viewer, {"values": {"Responsive": True}, "key": "k"}).status_code == 201
    unread(drawn[1:2], True, "imported")
    unread(drawn[2:3], True, "bulk-training")
    sampling.sam.decide(drawn[3])
    unread(drawn[3:4], False)
    sampling.rae.post("undo/", key=sampling.code(sample, drawn[4:6])[drawn[4]], queue=sample["queue"])
    sampling.post(sample, "abandon", reason="Enough")
    sampling.rae.decide(drawn[6])
    assert np.array_equal(scores(), before)
    assert not learnt_from & {numbers[name] for name in drawn}


def test_each_look_at_the_ranking_is_counted_and_kept(review, sampling, supervisor, pages_as):
    run_round(review)
    sample = sampling.draw("control", 15, seed="agreed", depth=40)
    drawn = sampling.code(sample)
    assert "not finished" in sampling.post(sample, "looks", 409)["detail"]
    relevant = sampling.post(sample, "finish")["result"]["relevant"]
    assert "without the control set" in sampling.post(sample, "looks", 409)["detail"]
    run_round(review)
    first = sampling.post(sample, "looks", 201)
    assert first == sampling.post(sample, "looks", 201) and first["sentence"].endswith("once.")

    for name in sampling.rae.next(12):
        sampling.rae.decide(name, sampling.truth(name))
    run_round(review)
    second = sampling.post(sample, "looks", 201)
    at = next(row for row in second["cut_offs"] if row["depth"] == 40)
    assert at["relevant"] == relevant == sum(map(sampling.truth, drawn)) > 0
    assert (at["recall"]["estimate"], at["precision"]["estimate"]) == (1, relevant / at["sampled"])
    assert "top 40% of the ranking, recall is 100%" in second["sentence"] and second["sentence"].endswith("2 times.")
    page = pages_as(supervisor).get(f"/matters/acme/reviews/{review.pk}/samples/{sample['id']}/").text
    assert second["sentence"] in page and second["warning"] in page
    assert sampling.table(sample, "cut-offs").count('\n"2",') == len(second["cut_offs"])
    assert list(sample_faults(review.matter)) == []
