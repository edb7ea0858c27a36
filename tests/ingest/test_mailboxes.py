import json

import psutil

from apps.ingest.loads import load_paths
from benchmarks.site import is_running, wait_until
from tests.ingest.outlook_files import item, msg
from tests.ingest.pst_files import pst
from tests.ingest.samples import exported, mail, outcomes, put

MESSAGES, DISTINCT = 4000, 3500


def test_one_message_in_four_formats_is_one_document(matter, tmp_path):
    files, envelope = {"n.txt": b"notes"}, b"From a@x Tue Mar  5 09:30:00 2024\n"
    given = {
        "ann.pst": pst({"Inbox/Deals": [item(attachments=files)]}),
        "bob.mbox": envelope + mail(attachments=files) + b"\n" + envelope + mail("Other"),
        "c.eml": mail(attachments=files),
        "d.msg": msg(item(attachments=files)),
    }
    put(tmp_path, given)
    assert outcomes(load_paths(matter, [tmp_path / name for name in given])) == {"documents": 2, "duplicates": 3}
    first = exported(matter)[0]
    assert first["source"].endswith("ann.pst/Inbox/Deals/2097188.eml")
    assert (first["custodians"], first["metadata"]["Folder"], len(first["copies"])) == (
        ["ann", "bob"],
        "Inbox/Deals",
        4,
    )


def test_each_damaged_item_is_one_exception_and_a_ruined_mailbox_is_another(matter, tmp_path):
    data = pst({"Inbox": [item("Spoilt"), item("Whole"), item("Spoilt")]}, obscured=0)
    put(tmp_path / "in", {"a.pst": data.replace("Spoilt".encode("utf-16-le"), bytes(12)), "b.pst": data[:21000]})
    assert outcomes(load_paths(matter, [tmp_path / "in"])) == {"documents": 1, "exceptions": 3}
    assert "Inbox Repair" in exported(matter)[-1]["exception"]


def test_a_load_killed_in_the_middle_of_a_pst_ends_as_an_undisturbed_one(site, tmp_path):
    def message(n):
        return item(f"Note {n}", attachments={"Fw": item(attachments={"n.txt": b"notes"})} if n % 50 == 0 else None)

    messages = [message(n % DISTINCT) for n in range(MESSAGES)]
    path = put(tmp_path, {"ann.pst": pst({"Inbox": messages[::2], "Sent/Deals": messages[1::2]})})
    load = psutil.Process(site.spawn("load", "killed", path).pid)

    def packs():
        return len(list(site.data.glob("matters/*/natives/*/*")))

    wait_until(lambda: packs() >= 2, "the load to be under way", every=0.005)
    children = load.children(recursive=True)
    load.kill()
    wait_until(lambda: not any(map(is_running, children)), "its children to die with it")
    assert 0 < len(site.run("export", "killed").splitlines()) < DISTINCT
    assert site.run("load", "killed", path) == site.run("load", "calm", path)
    killed, calm = ([json.loads(line) for line in site.run("export", name).splitlines()] for name in ("killed", "calm"))
    assert killed == calm
    assert sum(document["parent"] is None for document in calm) == DISTINCT
