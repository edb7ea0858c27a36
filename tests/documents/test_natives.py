import pytest

from apps.documents.models import Document, Native
from apps.documents.natives import native_faults, open_native
from apps.ingest.core.blobs import MEMORY_BYTES
from apps.ingest.loads import load_paths
from tests.ingest.samples import PDF, jsonl, mail, put, stored_bytes, zipped


def native_of(name):
    with open_native(Document.objects.get(name=name)) as file:
        return file.read()


def test_small_large_and_attached_files_come_back_byte_for_byte(matter, tmp_path):
    files = {"memo": b"memo\r\n", "large": PDF + bytes(MEMORY_BYTES), "mail": mail(attachments={"q.pdf": PDF})}
    load_paths(matter, [put(tmp_path, {"all.zip": zipped(files)})])
    assert {name: native_of(name) for name in [*files, "q.pdf"]} == files | {"q.pdf": PDF}
    assert list(native_faults(matter)) == []


def test_a_duplicates_own_bytes_are_kept_and_equal_bytes_only_once(matter, tmp_path):
    one, other = mail(Message_ID="<1@x>"), mail(Message_ID="<22@x>")
    put(tmp_path, {"1": one, "2": other, "3": one})
    load_paths(matter, [tmp_path])
    assert (Document.objects.count(), stored_bytes(matter)) == (1, len(one) + len(other))


def test_a_tables_row_has_no_native(matter, tmp_path):
    load_paths(matter, [put(tmp_path, {"t.jsonl": jsonl({"text": "words"})})])
    assert (open_native(Document.objects.get()), list(native_faults(matter))) == (None, [])


@pytest.mark.parametrize(
    ("damage", "fault"),
    [
        (lambda pack: pack.write_bytes(b"onetwO"), "was altered"),
        (lambda pack: pack.unlink(), "cannot be read"),
        (lambda pack: Native.objects.filter(offset=0).delete(), "RP-0000001 has no stored native"),
    ],
)
def test_damage_is_found(matter, tmp_path, damage, fault):
    put(tmp_path, {"1": b"one", "2": b"two"})
    load_paths(matter, [tmp_path])
    damage(*(matter.folder / "natives").glob("*/*"))
    assert fault in next(native_faults(matter))
