import json

import pytest

from apps.ingest.loads import load_paths
from tests.ingest.samples import exported, outcomes, put, tarred, zipped

NINE = 1709629200  # 2024-03-05 09:00 UTC


def said(minute, user, text, **more):
    return {"type": "message", "ts": stamp(minute), "user": user, "text": text, **more}


def stamp(minute):
    return f"{NINE + 60 * minute}.000100"


DAY = [
    said(0, "U1", "<@U2> see <#C1> &amp; <https://x.example|the plan>", thread_ts=stamp(0), reply_count=1),
    said(1, "U2", "Lunch?", edited={"ts": stamp(5)}, reactions=[{"name": "eyes", "users": ["U1"]}]),
    said(2, "U9", "Done", thread_ts=stamp(0), files=[{"name": "bid.xlsx"}], user_profile={"real_name": "Guest"}),
    said(3, "U1", "", subtype="message_deleted", original={"text": "Fix the price"}),
    said(4, "U1", "Late", thread_ts=stamp(-1440), attachments=[{"title": "Bid", "fields": [{"value": "5m"}]}]),
]
EXPORT = {
    name: json.dumps(held).encode()
    for name, held in {
        "D1/2024-03-05.json": [said(0, "U1", "Call me")],
        "deals/2024-03-05.json": DAY,
        "channels.json": [{"id": "C1", "name": "deals", "members": ["U1", "U2"]}],
        "dms.json": [{"id": "D1", "members": ["U1", "U2"]}],
        "users.json": [
            {"id": "U1", "name": "ann", "profile": {"real_name": "Ann Lee", "email": "ann@x"}},
            {"id": "U2", "name": "bob"},
        ],
    }.items()
}
TRANSCRIPT = """\
[2024-03-05 09:00:00 UTC] Ann Lee:
@bob see #deals & the plan (https://x.example)
Replies: 1

    [2024-03-05 09:02:00 UTC] Guest:
    Done
    Shared file: bid.xlsx

[2024-03-05 09:01:00 UTC] bob (edited 2024-03-05 09:05:00 UTC):
Lunch?
Reaction :eyes: from Ann Lee

[2024-03-05 09:03:00 UTC] Ann Lee (deletion):
Before: Fix the price

In the thread begun 2024-03-04 09:00:00 UTC:

    [2024-03-05 09:04:00 UTC] Ann Lee:
    Late
    > Bid
    > 5m"""


@pytest.mark.parametrize("pack", [None, zipped, tarred])
def test_an_export_is_a_document_for_each_conversation_and_day(matter, tmp_path, pack):
    put(tmp_path / "slack", EXPORT)
    load = load_paths(matter, [put(tmp_path, {"slack.zip": pack(EXPORT)}) if pack else tmp_path / "slack"])
    direct, channel = (document for document in exported(matter) if document["kind"] == "chat")
    assert outcomes(load) == {"documents": len(EXPORT)}
    assert [channel[name] for name in ("subject", "text", "custodians")] == ["#deals, 2024-03-05", TRANSCRIPT, []]
    assert (channel["from"], channel["to"]) == ("Ann Lee <ann@x>, bob, Guest", "Ann Lee <ann@x>, bob")
    assert (direct["subject"], direct["to"]) == ("Direct messages: Ann Lee, bob, 2024-03-05", "bob")


def test_a_damaged_day_is_an_exception_and_other_json_is_left_alone(matter, tmp_path):
    files = {"deals/2024-03-06.json": EXPORT["deals/2024-03-05.json"][:-40], "logs/2024-03-05.json": b'[{"a": "b"}]'}
    put(tmp_path / "slack", EXPORT | files)
    load_paths(matter, [tmp_path / "slack"])
    read = {document["source"].partition("slack/")[2]: document for document in exported(matter)}
    assert read["deals/2024-03-06.json"]["exception"].startswith("corrupt")
    assert (read["logs/2024-03-05.json"]["text"], read["deals/2024-03-05.json"]["text"]) == ('[{"a": "b"}]', TRANSCRIPT)
