import json
from io import StringIO
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command

from apps.documents.adding import NewDocument, add_documents
from apps.documents.core.content import Content
from apps.matters.matters import create_matter
from apps.matters.writes import writing

# The request's words find only `leak`; the `valve` documents are reached by learning from it.
TEXTS = {
    "scan": "",
    **{f"lunch{number}": f"lunch menu item{number}" for number in range(20)},
    **{f"valve{number}": f"corroded valve site{number}" for number in range(3)},
    "leak": "pipeline leak from a corroded valve",
}
TOPICS = {"leaks": "All documents about pipeline leaks", "food": "lunch"}
QRELS = "leaks 0 leak 1\nleaks 0 valve0 1\nleaks 0 valve1 2\nleaks 0 valve2 1\nleaks 0 lunch0 0\nfood 0 lunch7 1\n"


@pytest.fixture(autouse=True)
def collection(matter, tmp_path, monkeypatch):
    with writing(matter, None) as write:
        contents = [Content(kind="text", identifier=name, text=text) for name, text in TEXTS.items()]
        add_documents(write, [NewDocument(content) for content in contents])
        write.audit("documents.added")
    monkeypatch.chdir(tmp_path)
    Path("topics").write_text("\n".join(json.dumps({"id": name, "request": text}) for name, text in TOPICS.items()))
    Path("qrels").write_text(QRELS)


def simulate(*options, matter="acme"):
    out = StringIO()
    call_command("simulate", matter, "--topics=topics", "--qrels=qrels", "--run=run", *options, stdout=out)
    return out.getvalue(), [line.split() for line in Path("run").read_text().splitlines()]


def test_it_learns_from_the_qrels_and_writes_a_trec_run():
    printed, run = simulate("--topic=leaks", "--batch=1")
    assert printed == "leaks: read 4 to find 4 of 4 relevant\n"
    assert run[0] == ["leaks", "Q0", "leak", "1", "4", "reviewplatform"]
    assert {line[2] for line in run[1:]} == {"valve0", "valve1", "valve2"}


def test_it_stops_with_the_batch_that_reaches_the_recall():
    assert len(simulate("--topic=leaks", "--batch=1", "--until=0.5")[1]) == 2
    assert len(simulate("--topic=leaks", "--batch=3", "--until=0.5")[1]) == 3


def test_every_topic_is_reviewed_the_same_way_twice():
    _, run = simulate()
    assert {line[0] for line in run} == set(TOPICS)
    assert simulate()[1] == run


def test_documents_without_text_are_read_last_and_absent_ones_are_reported():
    Path("qrels").write_text(QRELS + "leaks 0 scan 1\nleaks 0 elsewhere 1\n")
    printed, run = simulate("--topic=leaks", "--until=1")
    assert sorted(line[2] for line in run) == sorted(TEXTS)
    assert run[-1][2] == "scan"
    assert "5 of 5 relevant (1 more in the qrels" in printed


@pytest.mark.parametrize(
    ("option", "content", "message"),
    [
        ("--batch=0", b"", "--batch must"),
        ("--seed=-1", b"", "--seed must"),
        ("--until=95", b"", "--until is a recall"),
        ("--protocol=tar", b"", "one of cal, sal, spl, similarity"),
        ("--mix=1:2", b"", "such as 8:1:1"),
        ("--by-hand", b"", "Only SPL"),
        ("--misses=10", b"", "shares from 0 to 1"),
        ("--topic=other", b"", "no topic 'other'"),
        ("--topics=missing", b"", "Cannot read missing"),
        ("--topics=bad", b"\n", "has no topics"),
        ("--topics=bad", b"\xff\xfe", "not UTF-8"),
        ("--topics=bad", b'\n{"id": 1}', "line 2: expected a JSON object"),
        ("--topics=bad", b'{"id": "a b", "request": "gas"}', "without spaces"),
        ("--qrels=bad", b"leaks 0 leak", "no line of the form TOPIC"),
        ("--qrels=bad", b"leaks 0 leak 1", "no relevant document of acme for the topic 'food'"),
        ("--run=missing/run", b"", "Cannot write"),
        ("--run=qrels", b"", "would overwrite"),
    ],
)
def test_bad_input_gets_one_line_and_no_run(option, content, message):
    Path("bad").write_bytes(content)
    with pytest.raises(CommandError, match=message) as refusal:
        simulate(option)
    assert "\n" not in str(refusal.value)
    assert not Path("run").exists()


def test_a_protocol_with_a_cut_off_says_where_it_ends_and_the_run_goes_on_to_the_recall():
    printed, run = simulate("--topic=leaks", "--protocol=SPL", "--control-size=5", "--round-size=2", "--rounds=2")
    assert (
        "to find 4 of 4 relevant; the protocol ends at" in printed and "(5 control, 4 training in 2 rounds" in printed
    )
    assert len({line[2] for line in run}) == len(run) >= 9
    with pytest.raises(CommandError, match="Only CAL"):
        simulate("--protocol=sal", "--until=certified")


def test_an_empty_matter_is_refused():
    create_matter(name="Empty")
    with pytest.raises(CommandError, match="no documents"):
        simulate(matter="empty")


def test_until_certified_reads_on_past_the_last_find_and_repeats_with_its_seed():
    printed, run = simulate("--topic=leaks", "--batch=1", "--until=certified")
    assert printed == f"leaks: read {len(run)} to find 4 of 4 relevant\n"
    assert len({line[2] for line in run}) == len(run) > 20
    assert simulate("--topic=leaks", "--batch=1", "--until=Certified")[1] == run


def test_qrels_saved_by_a_spreadsheet_give_the_same_run(capsys):
    _, run = simulate()
    Path("qrels").write_text("Judgments\n" + QRELS.upper().replace(" ", ";"), encoding="utf-16")
    assert simulate()[1] == run
    assert "left out as a title or heading: “Judgments”" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("options", "caution"),
    [
        (["--protocol=sal", "--control-size=0"], "There is no control set, so the cut-off"),
        (["--protocol=sal", "--control-size=24"], ""),
        (["--protocol=similarity", "--round-size=1", "--near-relevant=1"], "of the documents are in the grey"),
        (["--prepare=predictions=yes", "--learner=naive-bayes"], "predictions has no effect here"),
    ],
)
def test_it_says_when_a_result_is_not_what_it_seems(options, caution, capsys):
    simulate("--topic=leaks", *options)
    said = capsys.readouterr().err
    assert caution in said if caution else not said
