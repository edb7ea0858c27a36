"""Outlook's .msg files, and winmail.dat on its own."""

from apps.ingest.core.aids import Aids
from apps.ingest.core.blobs import Blob
from apps.ingest.core.limits import Reason, Unreadable
from apps.ingest.core.readers.mail import read_message
from apps.ingest.core.readers.reading import Reading

COMPOUND_FILE, TNEF = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", b"\x78\x9f\x3e\x22"
PROPERTY = "__substg1.0_"


def is_outlook(blob: Blob) -> bool:
    head = blob.head()
    if not head.startswith(COMPOUND_FILE):
        return head.startswith(TNEF)
    from olefile import OleFileIO

    try:
        with blob.open() as stream:
            return any(name.startswith(PROPERTY) for name in OleFileIO(stream).root.kids_dict)
    except Exception:  # However it is damaged, it should be reported as what it was.
        return PROPERTY.encode("utf-16-le") in head


def read_outlook(blob: Blob, aids: Aids) -> Reading:
    return read_message(mail_of(blob))


def mail_of(blob: Blob) -> bytes:
    from apps.ingest.core.outlook import mapi, mime, msg, tnef

    data = blob.read()
    try:
        return mime.as_mail(tnef.read_tnef(data) if data.startswith(TNEF) else msg.read_msg(data))
    except Unreadable:
        raise
    except mapi.DAMAGE as error:
        raise Unreadable(Reason.CORRUPT, f"the Outlook message is damaged or cut short ({error})") from error
