import csv

import pytest

from apps.validation.agreement.urls import ROOT, api, pages


@pytest.mark.usefixtures("unconfined")
def test_a_supervisor_sends_compares_and_downloads(review, supervisor, pages_as, sam, desks, coded):
    client, root = pages_as(supervisor), f"/matters/acme/reviews/{review.pk}/agreement/"
    assert "Nothing has been sent" in client.get(root).text
    assert "No decision has been checked" in client.get(f"{root}overturns/").text
    assert "has not scored" in client.get(f"{root}comparison/").text
    assert "Score the decisions" in client.get(f"{root}doubts/").text
    assert "&lt;b&gt;" in client.post("/matters/acme/teams/new/", {"name": "=<b>", "members": "cy"}, follow=True).text
    team = f"team:{review.matter.teams.get().pk}"
    assert "with 6 documents" in client.post(f"{root}sample/", {"of": "first", "size": 9, "to": team}, follow=True).text
    [second] = sam.get("agreement/queues/")["results"]
    for name in ("pipe0", "golf0"):
        desks["cy"].decide(name, False, queue=second["queue"])

    page = client.get(f"{root}comparison/").text
    assert all(text in page for text in ("<strong>50%</strong> of 2", "Undefined", "2 of 6", "Send 1 to adjudication"))
    pair = {"first": "first", "second": team}
    assert "<b>" not in client.get(f"{root}comparison/", pair | {"third": "first", "fourth": "in-force"}).text
    assert "Adjudication 1 is open" in client.post(f"{root}adjudicate/", pair | {"to": "anyone"}, follow=True).text
    assert "1 in dispute" in client.get(f"{root}overturns/").text

    assert 'name="relevant" id=' in client.get(f"{root}requeue/").text  # Were it required, "All" could not be sent.

    def table(name):
        return list(csv.reader(client.get(f"{root}tables/{name}/", pair).getvalue().decode("utf-8-sig").splitlines()))

    assert table("disagreements") == [["Document", "First review", "'=<b>"], ["pipe0", "yes", "no"]]
    values = {row[2]: row[3] for row in table("comparison")}
    assert (values["First only"], values["Agreement"], values["Precision"]) == ("1", "0.5", "undefined")
    assert table("overturns")[-1][:7] == ["(everyone)", "6", "0", "0", "2", "0", "1"]


def test_reviewers_reach_none_of_it(review, reviewer, pages_as, api_as):
    for client, prefix, routes in ((pages_as(reviewer), "/", pages), (api_as(reviewer), "/api/v1/", api)):
        for route in routes:
            path = str(route.pattern).replace(ROOT, f"reviews/{review.pk}/agreement/")
            path = path.replace("<slug:name>", "overturns").replace("<int:pk>", "1").replace("<int:recheck>", "1")
            url = f"{prefix}matters/acme/{path}"
            assert (client.get(url).status_code, client.post(url).status_code) == (404, 404), url
