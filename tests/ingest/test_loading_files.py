import gzip
import os

import pytest

from apps.documents.models import Copy, Document
from apps.documents.natives import native_faults, open_native
from apps.ingest.core.items import BATCH_ITEMS
from apps.ingest.core.limits import MAX_DEPTH
from apps.ingest.loads import load_paths
from apps.matters.errors import Refusal
from tests.ingest.samples import PDF, exported, mail, outcomes, put, stored_bytes, tarred, zipped

MAILBOXES = {
    "ann/sent/1.": mail(Message_ID="<1@x>", attachments={"n.txt": b"notes", "q.pdf": PDF}),
    "ann/sent/2.": mail("Lunch"),
    "bob/inbox/1.": mail(Message_ID="<2@x>", attachments={"n.txt": b"notes", "q.pdf": PDF}),
    "bob/inbox/scan.pdf": PDF,
}


def reasons(load):
    return [problem.reason.partition(":")[0] for problem in load.problems.all()]


@pytest.mark.parametrize("pack", [None, zipped, tarred, lambda files: tarred(files, "xz")])
def test_a_tree_of_mailboxes_reconciles_and_keeps_every_custodian_and_path(matter, tmp_path, pack):
    put(tmp_path / "case", MAILBOXES)
    path = put(tmp_path, {"packed": pack(MAILBOXES)}) if pack else tmp_path / "case"
    load = load_paths(matter, [path])
    assert outcomes(load) == {"documents": 2, "duplicates": 1, "exceptions": 1}
    assert (load.files, load.attachments, load.attachment_exceptions) == (4, 2, 1)
    documents = exported(matter)
    assert [(d["id"], d["parent"], d["name"], d["custodians"]) for d in documents] == [
        ("RP-0000001", None, "1.", ["ann", "bob"]),
        ("RP-0000002", "RP-0000001", "n.txt", ["ann", "bob"]),
        ("RP-0000003", "RP-0000001", "q.pdf", ["ann", "bob"]),
        ("RP-0000004", None, "2.", ["ann"]),
        ("RP-0000005", None, "scan.pdf", ["bob"]),
    ]
    assert [c["source"] for c in documents[1]["copies"]] == [f"{path}/ann/sent/1./n.txt", f"{path}/bob/inbox/1./n.txt"]
    assert [problem.document.identifier for problem in load.problems.all()] == ["RP-0000003", "RP-0000005"]
    assert list(Document.objects.of(matter).values_list("rankable", flat=True)) == [True, True, False, True, False]


def test_the_same_attachment_on_two_messages_stays_in_both(matter, tmp_path):
    put(tmp_path, {subject: mail(subject, attachments={"n.txt": b"notes"}) for subject in ("One", "Two")})
    load_paths(matter, [tmp_path])
    assert [d["parent"] for d in exported(matter) if d["text"] == "notes"] == ["RP-0000001", "RP-0000003"]


def test_duplicates_can_be_kept_and_the_custodian_named(matter, tmp_path):
    put(tmp_path, MAILBOXES)
    load = load_paths(matter, [tmp_path], keep_duplicates=True, custodian="Cy")
    assert outcomes(load) == {"documents": 3, "exceptions": 1}
    assert {tuple(d["custodians"]) for d in exported(matter)} == {("Cy",)}


@pytest.mark.parametrize("keep_duplicates", [False, True])
def test_loading_again_adds_nothing_however_the_path_is_spelt(matter, tmp_path, keep_duplicates):
    put(tmp_path, MAILBOXES)
    load_paths(matter, [tmp_path], keep_duplicates=keep_duplicates)
    before = exported(matter), stored_bytes(matter)
    again = load_paths(matter, [tmp_path / "ann" / ".."], keep_duplicates=keep_duplicates)
    assert outcomes(again) == {"already_loaded": 4}
    assert (exported(matter), stored_bytes(matter)) == before


def test_a_changed_file_at_the_same_path_is_loaded(matter, tmp_path):
    for text in (b"first draft", b"second draft"):
        load_paths(matter, [put(tmp_path, {"memo.txt": text})])
    assert [d["text"] for d in exported(matter)] == ["first draft", "second draft"]


def test_a_later_load_joins_its_duplicates_to_earlier_documents(matter, tmp_path):
    put(tmp_path, MAILBOXES)
    load_paths(matter, [tmp_path / "ann"])
    assert outcomes(load_paths(matter, [tmp_path / "bob"])) == {"duplicates": 1, "exceptions": 1}
    assert exported(matter)[0]["custodians"] == ["ann", "bob"]


def test_archives_in_a_folder_name_their_own_custodians(matter, tmp_path):
    put(tmp_path, {"ann.zip": zipped({"Inbox/1": mail()}), "x.tgz": tarred({"bob/m.gz": gzip.compress(mail())}, "gz")})
    assert outcomes(load_paths(matter, [tmp_path])) == {"documents": 1, "duplicates": 1}
    assert exported(matter)[0]["custodians"] == ["ann", "bob"]


def test_a_table_inside_a_folder_is_one_document(matter, tmp_path):
    put(tmp_path, {"table.csv": b"id,text\n1,a\n2,b\n"})
    assert outcomes(load_paths(matter, [tmp_path])) == {"documents": 1}


@pytest.mark.parametrize("damage", [lambda tar: tar[:1024], lambda tar: tar[:1024] + b"junk" + tar[1028:]])
def test_a_damaged_tar_gives_what_it_can_and_says_that_it_is_damaged(matter, tmp_path, damage):
    path = put(tmp_path, {"a.tar": damage(tarred({"1": b"one", "2": b"two", "3": b"three"}))})
    load = load_paths(matter, [path])
    assert (outcomes(load), reasons(load)) == ({"documents": 1, "exceptions": 1}, ["corrupt"])


def test_an_archive_with_an_encrypted_member_is_kept_whole(matter, tmp_path):
    data = bytearray(zipped({"locked.txt": b"one", "open.txt": b"two"}))
    data[data.index(b"PK\x01\x02") + 8] |= 1
    load = load_paths(matter, [put(tmp_path, {"a.zip": bytes(data)})])
    assert (load.documents, reasons(load)) == (1, ["encrypted", "encrypted"])
    with open_native(Document.objects.get(name="a.zip")) as native:
        assert native.read() == data


def test_empty_broken_and_endlessly_nested_archives_are_one_exception_each(matter, tmp_path):
    nested = b"core"
    for _ in range(MAX_DEPTH + 5):
        nested = zipped({"n.zip": nested})
    put(tmp_path, {"1": zipped({}), "2": zipped({"a": b"a"})[:40], "3": nested})
    load = load_paths(matter, [tmp_path])
    assert (outcomes(load), reasons(load)) == ({"exceptions": 3}, ["no text", "corrupt", "over a limit"])


def test_a_bomb_is_one_exception(matter, tmp_path):
    bomb = gzip.compress(gzip.compress(bytes(1 << 20)) * 1000)
    load = load_paths(matter, [put(tmp_path, {"bomb.gz.gz": bomb})])
    assert (outcomes(load), reasons(load)) == ({"exceptions": 1}, ["over a limit"])
    assert not (matter.folder / "scratch").exists()


def test_links_are_listed_but_not_followed(matter, tmp_path):
    secret = put(tmp_path, {"secret": b"not the custodian's", "case/memo": b"memo"})
    (tmp_path / "case" / "link").symlink_to(secret)
    assert reasons(load_paths(matter, [tmp_path / "case"])) == ["not a file"]
    assert [d["text"] for d in exported(matter)] == ["", "memo"]


def test_nul_and_names_that_are_not_utf8_break_nothing(matter, tmp_path):
    path = put(tmp_path, {os.fsdecode(b"caf\xe9"): mail(body="one-two").replace(b"one-two", b"one\0two")})
    load_paths(matter, [path])
    assert [(d["name"], d["text"]) for d in exported(matter)] == [("caf\ufffd", "one two")]


def test_a_load_stopped_from_the_keyboard_goes_on_where_it_was(matter, tmp_path):
    files = {f"ann/{number:04}": b"memo %d" % (number % (BATCH_ITEMS + 20)) for number in range(BATCH_ITEMS + 50)}
    path = put(tmp_path, {"case.zip": zipped(files)})

    def press_control_c(stage, done, total=None, failed=0):
        if Document.objects.exists():
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        load_paths(matter, [path], progress=press_control_c)
    assert Document.objects.count() == BATCH_ITEMS
    load = load_paths(matter, [path])
    assert (matter.loads.count(), outcomes(load)) == (1, {"documents": BATCH_ITEMS + 20, "duplicates": 30})
    assert (Copy.objects.count(), list(native_faults(matter))) == (len(files), [])


def test_a_missing_path_is_refused_before_anything_is_loaded(matter, tmp_path):
    with pytest.raises(Refusal, match="no file or folder"):
        load_paths(matter, [put(tmp_path, {"memo": b"memo"}), tmp_path / "absent"])
    assert not matter.loads.exists()


def test_folders_nested_without_end_are_one_exception(matter, tmp_path):
    put(tmp_path, {"memo": b"words", "a/" * 250 + "deep": b"more words"})
    assert outcomes(load_paths(matter, [tmp_path])) == {"documents": 1, "exceptions": 1}
