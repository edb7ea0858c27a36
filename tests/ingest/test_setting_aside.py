"""What a load leaves out of review: logos, system files and duplicates."""

import io

import pytest
from PIL import Image

from apps.documents.models import Document
from apps.documents.natives import open_native
from apps.ingest.core.aids import Aids
from apps.ingest.core.aside import set_aside
from apps.ingest.core.blobs import Blob
from apps.ingest.core.containers import File
from apps.ingest.core.extraction import read_isolated
from apps.ingest.loads import load_paths
from tests.ingest.samples import exported, mail, outcomes, put, zipped

OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(504)
PROGRAM = b"MZ" + bytes(58) + b"\x40\0\0\0PE\0\0"
SETTINGS = "[.ShellClassInfo]\r\nIconIndex=3".encode("utf-16")


def picture(width, height, format="PNG"):
    buffer = io.BytesIO()
    Image.new("RGB", (width, height)).save(buffer, format)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("name", "data", "inline", "expected"),
    [
        ("image001.png", picture(180, 60), True, True),
        ("image001.png", picture(180, 60), False, False),
        ("image002.png", picture(900, 40), True, False),
        ("image003.png", picture(390, 240), True, False),
        ("Screenshot 1.png", picture(180, 60), True, False),
        ("fax", picture(180, 60, "TIFF"), True, False),
        ("a/Thumbs.db", OLE, False, True),
        ("renamed", OLE + "Catalog\0".encode("utf-16-le") + b"\xff\xd8\xff", False, True),
        ("Thumbs.db", OLE + "WordDocument".encode("utf-16-le"), False, False),
        ("Thumbs.db", b"A memo that someone hid.", False, False),
        ("Desktop.ini", SETTINGS, False, True),
        ("desktop.ini", b"A memo that someone hid.", False, False),
        ("renamed", b"\0\0\0\1Bud1\0\0", False, True),
        ("__MACOSX/._memo.docx", b"\0\5\x16\7\0\2\0\0Mac OS X", False, True),
        ("__MACOSX/memo.txt", b"A memo that someone hid.", False, False),
        ("memo.doc", PROGRAM, False, True),
        ("lib", b"\x7fELF\2\1\1", False, True),
        ("memo.exe", b"MZ Holdings has agreed to the terms. " * 9, False, False),
        ("papers.exe", PROGRAM + zipped({"memo": b"words"}), False, False),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_only_logos_and_system_files_are_set_aside(name, data, inline, expected):
    assert bool(set_aside(File(name, Blob.of(data), inline=inline), Blob.of(data))) == expected


def test_what_is_set_aside_is_counted_and_kept_and_can_be_read_later(matter, tmp_path):
    put(tmp_path, {"desktop.ini": SETTINGS, "m": mail(attachments={"tool.exe": PROGRAM}), "same.txt": SETTINGS})
    load = load_paths(matter, [tmp_path])
    assert (outcomes(load), load.attachments_set_aside) == ({"documents": 2, "set_aside": 1}, 1)
    aside = Document.objects.of(matter).filter(state=Document.State.SET_ASIDE)
    assert [(each.name, each.rankable) for each in aside] == [("desktop.ini", False), ("tool.exe", False)]
    with open_native(aside[0]) as native:
        [family] = read_isolated([File("desktop.ini", Blob.of(native.read()))], Aids(tmp_path))
    assert "IconIndex" in family.members[0].content.text


def test_duplicates_can_be_sought_within_each_custodian_alone(matter, tmp_path):
    put(tmp_path, dict.fromkeys(["1/ann/a", "1/ann/b", "1/bob/a", "2/bob/c", "2/cy/a"], mail()))
    assert outcomes(load_paths(matter, [tmp_path / "1"], within_custodian=True)) == {"documents": 2, "duplicates": 1}
    assert outcomes(load_paths(matter, [tmp_path / "2"], within_custodian=True)) == {"documents": 1, "duplicates": 1}
    assert [(d["custodians"], len(d["copies"])) for d in exported(matter)] == [(["ann"], 2), (["bob"], 2), (["cy"], 1)]
