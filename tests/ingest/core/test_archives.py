import io
import random
import struct
import zipfile
import zlib

import inflate64
import py7zr
import pytest
import pyzipper
from hypothesis import given, settings
from hypothesis import strategies as st

from apps.ingest.core.aids import Aids
from apps.ingest.core.blobs import Blob
from apps.ingest.core.containers import File
from apps.ingest.core.families import read_family
from tests.ingest.samples import tarred, zipped

FILES = {"a/one.txt": b"first words", "a/empty": b"", "two.txt": b"second words " * 999}
PASSWORD = "gr\u00fcn"


def seven_zipped(files, **options):
    buffer = io.BytesIO()
    with py7zr.SevenZipFile(buffer, "w", **options) as archive:
        for name, data in files.items():
            archive.writestr(data, name)
    return buffer.getvalue()


def aes_zipped(files):
    buffer = io.BytesIO()
    with pyzipper.AESZipFile(buffer, "w", pyzipper.ZIP_DEFLATED, encryption=pyzipper.WZ_AES) as archive:
        archive.setpassword(PASSWORD.encode())
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def hand_zipped(files, pack, flags=0, method=0):
    """In ways that no library writes."""
    body = directory = b""
    for name, data in files.items():
        packed = pack(data)
        facts = struct.pack("<5H3L2H", 21, flags, method, 0, 33, zlib.crc32(data), len(packed), len(data), len(name), 0)
        directory += b"PK\1\2\x15\0" + facts + struct.pack("<3H2L", 0, 0, 0, 0, len(body)) + name.encode()
        body += b"PK\3\4" + facts + name.encode() + packed
    end = struct.pack("<4H2LH", 0, 0, len(files), len(files), len(directory), len(body), 0)
    return body + directory + b"PK\5\6" + end


def zip_crypto(data):
    keys = [0x12345678, 0x23456789, 0x34567890]

    def stir(byte):
        keys[0] = zlib.crc32(bytes([byte]), keys[0] ^ 0xFFFFFFFF) ^ 0xFFFFFFFF
        keys[1] = ((keys[1] + (keys[0] & 255)) * 134775813 + 1) & 0xFFFFFFFF
        keys[2] = zlib.crc32(bytes([keys[1] >> 24]), keys[2] ^ 0xFFFFFFFF) ^ 0xFFFFFFFF

    for byte in PASSWORD.encode("cp437"):
        stir(byte)
    locked = bytearray()
    for byte in bytes(11) + bytes([zlib.crc32(data) >> 24]) + data:
        key = keys[2] | 2
        locked.append(byte ^ (key * (key ^ 1) >> 8) & 255)
        stir(byte)
    return bytes(locked)


def deflate64(data):
    deflater = inflate64.Deflater()
    return deflater.deflate(data) + deflater.flush()


def members(data, scratch, passwords=()):
    return read_family(File("archive", Blob.of(data)), Aids(scratch, passwords)).members


def unpacked(*arguments):
    return {member.path[1:]: member.blob.read() for member in members(*arguments)[1:] if member.blob}


def reasons(*arguments):
    return {member.content.exception.partition(":")[0] for member in members(*arguments)} - {"", "no text"}


@pytest.mark.parametrize(
    "pack",
    [
        seven_zipped,
        lambda files: seven_zipped(files, filters=[{"id": py7zr.FILTER_PPMD, "order": 6, "mem": 24}]),
        lambda files: seven_zipped(files, filters=[{"id": py7zr.FILTER_COPY}]),
        lambda files: hand_zipped(files, deflate64, method=9),
        lambda files: b"MZ" + bytes(58) + b"\x40\0\0\0PE\0\0" + zipped(files),
    ],
)
def test_an_archive_gives_its_files(tmp_path, pack):
    assert unpacked(pack(FILES), tmp_path) == FILES


@pytest.mark.parametrize(
    "pack",
    [
        aes_zipped,
        lambda files: hand_zipped(files, zip_crypto, flags=1),
        lambda files: seven_zipped(files, password=PASSWORD),
        lambda files: seven_zipped(files, password=PASSWORD, header_encryption=True),
    ],
)
def test_an_encrypted_archive_opens_with_its_password_alone(tmp_path, pack):
    data = pack(FILES)
    assert reasons(data, tmp_path) == reasons(data, tmp_path, ["wrong"]) == {"encrypted"}
    assert unpacked(data, tmp_path, ["wrong", PASSWORD]) == FILES


def test_a_wrong_password_that_passes_the_quick_check_is_not_taken(tmp_path):
    files = {"memo": b"words"}
    assert unpacked(hand_zipped(files, zip_crypto, flags=1), tmp_path, [*map(str, range(900)), PASSWORD]) == files


def test_a_solid_block_is_streamed_across_its_files(tmp_path, monkeypatch):
    monkeypatch.setattr("apps.ingest.core.sevenzip.DECODED_BYTES", 1000)
    files = {str(size): random.Random(size).randbytes(size) for size in (1, 999, 1000, 5000, 3)}
    assert unpacked(seven_zipped(files), tmp_path) == files


@settings(max_examples=30)
@given(st.integers(6, 300), st.integers(1, 255))
def test_a_damaged_7z_never_gives_wrong_bytes_or_loses_a_file_silently(tmp_path_factory, at, flip):
    data = bytearray(seven_zipped(FILES, filters=[{"id": py7zr.FILTER_LZMA2, "preset": 1}]))
    data[at % len(data)] ^= flip
    found = unpacked(bytes(data), tmp_path_factory.getbasetemp())
    assert found.items() <= FILES.items()
    assert found == FILES or reasons(bytes(data), tmp_path_factory.getbasetemp())


def test_kinds_nest_at_will(tmp_path):
    data = zipped({"a.7z": seven_zipped({"b.tgz": tarred({"c.zip": aes_zipped({"memo": b"words"})}, "gz")})})
    assert unpacked(data, tmp_path, [PASSWORD])["a.7z/b.tgz/c.zip/memo"] == b"words"


def test_a_rar_says_what_to_do(tmp_path):
    assert members(b"Rar!\x1a\x07\x01\0", tmp_path)[0].content.exception.startswith("unsupported: it is a RAR")


def test_a_name_in_utf8_is_read_though_the_zip_does_not_say_so(tmp_path):
    data = zipped({"caf--": b"words"}).replace(b"caf--", "café".encode())
    assert not zipfile.ZipFile(io.BytesIO(data)).infolist()[0].flag_bits & 0x800
    assert list(unpacked(data, tmp_path)) == ["café"]


def test_each_part_of_a_split_archive_says_what_it_is(tmp_path):
    whole = hand_zipped({"a.txt": b"words " * 2000}, bytes)
    last = whole[8000:-18] + b"\2\0" + whole[-16:]
    parts = {"a.z01": whole[:4000], "a.z02": whole[4000:8000], "a.zip": last, "b.7z.001": seven_zipped(FILES)[:50]}
    for name, data in (parts | {"whole.zip.001": whole, "memo.zip": b"words"}).items():
        head = read_family(File(name, Blob.of(data)), Aids(tmp_path)).members[0].content
        assert ("split archive" in head.exception) == (name in parts), name


def test_a_pages_document_is_one_exception_and_not_an_archive(tmp_path):
    data = zipped({"Index/Document.iwa": b"\0\1", "Metadata/DocumentIdentifier": b"ABC"})
    [member] = read_family(File("plan.pages", Blob.of(data)), Aids(tmp_path)).members
    assert member.content.exception.startswith("unsupported: it is from Pages")
