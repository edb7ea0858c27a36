"""Office files that need a password to open ([MS-OFFCRYPTO]; ODF 1.3 part 2, section 3.4)."""

import base64
import hashlib
import io
import struct
import zlib
from collections.abc import Callable, Sequence

from olefile import OleFileIO

from apps.ingest.core.aids import Aids
from apps.ingest.core.limits import MAX_FILE_BYTES, Allowance, Reason, Unreadable
from apps.ingest.core.readers.office.markup import Archive, Element, attribute, check_part, zipped

# Excel and PowerPoint encrypt a file that is only protected against change with these, and open it without asking.
BUILT_IN = ("VelvetSweatshop", "/01Hannes Ruescher/01")


def is_encrypted(file: OleFileIO, document: bytes) -> bool:
    """Of the older formats, whose main stream is `document`."""
    if file.exists("WordDocument"):
        return bool(document[11] & 1)
    if file.exists("PowerPoint Document"):
        return bool(file.openstream("Current User").read(16)[12:] == b"\xdf\xc4\xd1\xf3")
    second = 4 + struct.unpack_from("<H", document, 2)[0]
    # The FilePass record, perhaps after WriteProtect.
    return document[second : second + 6].removeprefix(b"\x86\0\0\0").startswith(b"\x2f\0")


def decrypt(file: OleFileIO, data: bytes, aids: Aids) -> bytes:
    import msoffcrypto
    from msoffcrypto.exceptions import InvalidKeyError

    if file.exists("EncryptedPackage") and not file.exists("EncryptionInfo"):
        raise Unreadable(Reason.ENCRYPTED, "it is under rights management; ask for a copy with the protection removed")

    def attempt(password: str) -> bytes | None:
        plain = io.BytesIO()
        try:
            office = msoffcrypto.OfficeFile(io.BytesIO(data))
            office.load_key(password=password, **({"verify_password": True} if office.format == "ooxml" else {}))
            office.decrypt(plain)
        except InvalidKeyError:
            return None
        except Exception as error:  # The library fails in many ways on a method that it does not know.
            raise Unreadable(
                Reason.ENCRYPTED, "it is damaged, or its kind of encryption cannot be opened; ask for a plain copy"
            ) from error
        return plain.getvalue()

    built_in = (
        () if file.exists("WordDocument") else BUILT_IN[1:] if file.exists("PowerPoint Document") else BUILT_IN[:1]
    )
    return _unlock(attempt, [*aids.passwords, *built_in], aids)


def decrypt_odf(archive: Archive, aids: Aids) -> Archive:
    """`archive` itself, if it is not encrypted."""
    name = "META-INF/manifest.xml"
    if name not in archive or b"encryption-data" not in archive.read(name):
        return archive
    entries = {attribute(entry, "full-path"): entry for entry in archive.xml(name) if len(entry)}
    Allowance(len(archive.data)).spend(sum(int(attribute(entry, "size") or 0) for entry in entries.values()))

    def attempt(password: str) -> bytes | None:
        parts = {}
        for path, entry in entries.items():
            if (part := _decrypt_part(archive.read(path), entry, password)) is None:
                return None
            parts[path] = part
            aids.still_working()
        clear = {info.filename: archive.read(name) for name, info in archive.parts.items()}
        return parts.get("encrypted-package") or zipped(clear | parts)  # LibreOffice now encrypts the whole as one.

    return Archive(_unlock(attempt, aids.passwords, aids))


def _unlock(attempt: Callable[[str], bytes | None], passwords: Sequence[str], aids: Aids) -> bytes:
    for password in filter(None, passwords):
        if plain := attempt(password):
            return plain
        aids.still_working()
    raise Unreadable(Reason.ENCRYPTED, "none of the passwords opens it" if aids.passwords else "it needs a password")


def _decrypt_part(data: bytes, entry: Element, password: str) -> bytes | None:
    from cryptography.exceptions import InvalidTag
    from cryptography.hazmat.primitives.ciphers import Cipher, aead, algorithms, modes

    cipher = attribute(entry.find("*/{*}algorithm"), "algorithm-name").lower()
    vector = base64.b64decode(attribute(entry.find("*/{*}algorithm"), "initialisation-vector"))
    key, size = _key(entry, password), int(attribute(entry, "size") or MAX_FILE_BYTES)
    if attribute(entry, "full-path").endswith(".xml"):
        check_part(size, len(data))
    try:
        if cipher.endswith("gcm"):
            packed = aead.AESGCM(key).decrypt(vector, data.removeprefix(vector), None)
        elif cipher.endswith("cbc"):
            packed = Cipher(algorithms.AES(key), modes.CBC(vector)).decryptor().update(data)
        else:
            from cryptography.hazmat.decrepit.ciphers import algorithms as old_algorithms
            from cryptography.hazmat.decrepit.ciphers import modes as old_modes

            packed = Cipher(old_algorithms.Blowfish(key), old_modes.CFB(vector)).decryptor().update(data)
        inflater = zlib.decompressobj(-zlib.MAX_WBITS)
        plain = inflater.decompress(packed, size + 1)
    except (InvalidTag, zlib.error):
        return None
    return plain if inflater.eof and len(plain) == size else None


def _key(entry: Element, password: str) -> bytes:
    derivation = entry.find("*/{*}key-derivation")
    method = attribute(derivation, "key-derivation-name").lower()
    start_method = attribute(entry.find("*/{*}start-key-generation"), "start-key-generation-name").lower()
    start = hashlib.new("sha256" if start_method.endswith("sha256") else "sha1", password.encode()).digest()
    salt, size = base64.b64decode(attribute(derivation, "salt")), int(attribute(derivation, "key-size") or 16)
    if method.endswith("pbkdf2"):
        return hashlib.pbkdf2_hmac("sha1", start, salt, int(attribute(derivation, "iteration-count")), size)
    if not method.endswith("argon2id"):
        raise Unreadable(Reason.ENCRYPTED, "it is encrypted with someone's key, not a password; ask for a plain copy")
    from cryptography.hazmat.primitives.kdf.argon2 import Argon2id

    rounds, lanes, memory = (int(attribute(derivation, f"argon2-{name}")) for name in ("iterations", "lanes", "memory"))
    return Argon2id(salt=salt, length=size, iterations=rounds, lanes=lanes, memory_cost=memory).derive(start)
