import pytest

from apps.documents.models import Document
from apps.documents.sets import stored_set
from apps.matters.signals import sweep
from apps.validation.core.drawing import draw_sample

pytestmark = pytest.mark.usefixtures("unconfined")


def read_all(desk, queue, relevant=("pipe", "weld")):
    served = desk.next(50, queue=queue["queue"])
    for name in served:
        desk.decide(name, name.startswith(relevant), queue=queue["queue"])
    return served


def make_team(sam, name, *members, status=201):
    answer = sam.client.post(f"{sam.matter_url}teams/", {"name": name, "members": members})
    assert answer.status_code == status, answer.content
    return answer.json()


def test_a_sample_is_read_blind_then_adjudicated_and_counted_against_the_reviewer(sam, desks, key, coded, cells):
    second = sam.post("agreement/samples/", 201, size=50)
    assert sorted(read_all(desks["ann"], second)) == ["golf0", "weld0"]
    assert sorted(read_all(desks["bob"], second)) == ["lunch0", "pipe0", "pipe1", "pipe2"]
    assert cells("first", second["coder"]) == cells("in-force", second["coder"]) == [3, 0, 1, 2]
    assert cells(key["ann"], key["bob"]) == [3, 1, 0, 2]

    def rates():
        return {line["reviewer"]: line for line in sam.get("agreement/overturns/")["reviewers"]}

    disputed = rates()["bob"]["random_checks"]
    assert (disputed["checked"], disputed["overturned"], disputed["disputed"]) == (2, 0, 1)
    pair = {"first": "first", "second": second["coder"]}
    assert read_all(sam, sam.post("agreement/disagreements/", 201, **pair)) == ["weld0"]
    assert "no disagreement" in sam.post("agreement/disagreements/", 400, **pair)["detail"]
    assert cells("first", second["coder"]) == [3, 0, 1, 2]
    assert cells("in-force", second["coder"]) == [4, 0, 0, 2]
    ann, bob = rates()["ann"], rates()["bob"]
    assert (bob["random_checks"]["rate"], bob["random_checks"]["high"], bob["to_relevant"]) == (
        0.5,
        disputed["high"],
        1,
    )
    assert (ann["all_checks"]["checked"], ann["all_checks"]["rate"]) == (4, 0)
    assert [(each["size"], each["read"]) for each in sam.get("agreement/queues/")["results"]] == [(1, 1), (6, 6)]


def test_a_sample_leaves_out_the_recipients_own_work_and_can_be_drawn_again(matter, sam, desks, key, coded):
    second = sam.post("agreement/samples/", 201, size=3, to=key["bob"])
    frame = stored_set(second["frame"])
    again = [Document.objects.get(matter=matter, number=n).identifier for n in draw_sample(second["seed"], 3, frame)]
    assert (len(frame), second["members"]) == (4, ["bob"])
    assert desks["bob"].next(queue=second["queue"]) == again
    desks["cy"].post("next/", 404, queue=second["queue"])
    assert "themselves" in sam.post("agreement/samples/", 400, size=3, of=key["bob"], to=key["bob"])["detail"]


def test_a_standing_share_follows_the_coding_until_it_is_closed(matter, sam, desks, key, coded):
    share = sam.post("agreement/shares/", 201, percent=100, of=key["ann"], backlog=False)
    assert (share["size"], share["seed"]) == (0, None)
    assert sam.post("agreement/shares/", 201, percent=100)["size"] == 6
    desks["ann"].decide("pipe5")
    desks["bob"].decide("pipe6")
    sweep.send(None)
    sweep.send(None)
    assert read_all(desks["ann"], share) == []
    assert read_all(desks["cy"], share) == ["pipe5"]
    sam.post(f"agreement/queues/{share['id']}/close/")
    desks["ann"].decide("pipe7")
    everything, closed = sam.get("agreement/queues/")["results"]
    assert (everything["size"], closed["size"]) == (9, 1)
    assert not matter.audit_entries.filter(details_json__contains=closed["seed"]).exists()


def test_teams_are_compared_and_their_queues_follow_their_members(sam, desks, key, coded, cells):
    one, other = make_team(sam, "Day", "ann", "BOB"), make_team(sam, "Night", "sam")
    second = sam.post("agreement/samples/", 201, size=9, of=f"team:{one['id']}", to=f"team:{other['id']}")
    sam.client.put(f"{sam.matter_url}teams/{other['id']}/", {"name": "Night", "members": ["cy"]})
    read_all(desks["cy"], second, relevant="weld")
    assert cells(f"team:{one['id']}", f"team:{other['id']}") == [0, 3, 1, 2]
    own = sam.get(f"agreement/comparison/?first=team:{one['id']}&second={key['ann']}")
    assert (own["documents"], own["same_decision"], own["measures"]["agreement"]) == (0, 4, None)
    tested = sam.get(f"agreement/comparison/?first=first&second={key['cy']}&third=first&fourth=in-force")["difference"]
    assert (tested["shared"], tested["p"]) == (6, 0.125)
    assert [sam.client.delete(f"{sam.matter_url}teams/{t['id']}/").status_code for t in (one, other)] == [409, 204]
    make_team(sam, "day", "cy", status=409)
    make_team(sam, "Nobody", status=400)
    assert "not a member" in make_team(sam, "Guests", "otto", status=400)["detail"]


def test_a_supervisor_is_not_shown_what_they_have_to_code_blind(sam, supervisor, key, coded, cells):
    second = sam.post("agreement/samples/", 201, size=9, of=key["bob"], to=f"reviewer:{supervisor.pk}")
    found = sam.get("agreement/comparison/?first=first&second=in-force")
    assert (found["documents"], found["withheld"]) == (4, 2)
    read_all(sam, second)
    assert cells("first", "in-force") == [3, 0, 0, 3]


def test_an_undone_decision_is_nobodys_call(desks, key, cells):
    desks["ann"].decide("pipe0")
    desks["bob"].decide("pipe0", False, key="slip")
    assert cells(key["ann"], key["bob"]) == [0, 1, 0, 0]
    desks["bob"].post("undo/", key="slip")
    assert cells(key["ann"], "in-force") == [1, 0, 0, 0]
    assert cells("first", key["ann"]) == [0, 0, 0, 0]


def test_bad_requests_are_refused_with_the_reason(sam, key, coded):
    for path, body, reason in [
        ("shares/", {"percent": 0}, "above 0%"),
        ("shares/", {"percent": 5, "of": "in-force"}, "send a sample"),
        ("shares/", {"percent": 5, "of": key["ann"], "to": key["ann"]}, "own work"),
        ("samples/", {"size": 5, "of": "model"}, "what people have coded"),
        ("samples/", {"size": 5, "of": "team:x"}, "no coder"),
        ("samples/", {"size": 5, "to": "reviewer:0"}, "not a team or a member"),
        ("disagreements/", {"first": "first", "second": "first"}, "two different"),
        ("requeues/", {"of": "first"}, "one reviewer"),
        ("requeues/", {"of": key["ann"], "since": "2020-02-02", "until": "2020-02-01"}, "after the last"),
        ("requeues/", {"of": key["ann"], "to": key["ann"]}, "someone else"),
        ("scores/", {}, "at least 5"),
    ]:
        assert reason in sam.post(f"agreement/{path}", 400, **body)["detail"]
    assert sam.get("agreement/queues/")["count"] == 0
