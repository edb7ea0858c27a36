"""The members of mailboxes and calendars. They are read in a child process, as every container's are."""

import io
import struct
from collections.abc import Iterator
from functools import partial
from typing import IO

from apps.ingest.core import calendars, mbox
from apps.ingest.core.aids import Aids
from apps.ingest.core.blobs import Blob
from apps.ingest.core.containers import Member
from apps.ingest.core.limits import Reason, Unreadable
from apps.ingest.core.outlook.pst import Entry, Mailbox


def mbox_members(blob: Blob, aids: Aids) -> Iterator[Member]:
    with blob.open() as file:
        for number, (start, end) in enumerate(mbox.spans(file, blob.size), 1):
            yield Member(f"{number}.eml", end - start, partial(mbox.open_message, file, start, end, aids.scratch))


def outlook_members(blob: Blob, aids: Aids) -> Iterator[Member]:
    def open_item(entry: Entry) -> IO[bytes]:
        return io.BytesIO(mailbox.native(entry))

    with blob.open() as file:
        try:
            mailbox = Mailbox(file)
            for entry in mailbox.entries():
                yield Member(f"{entry.folder}/{entry.name}.eml".lstrip("/"), 0, partial(open_item, entry))
        except (ValueError, struct.error) as error:
            detail = f"the mailbox is damaged ({error}); Outlook's Inbox Repair tool may mend it"
            raise Unreadable(Reason.CORRUPT, detail) from error


def calendar_members(blob: Blob, aids: Aids) -> Iterator[Member]:
    for number, item in enumerate(calendars.calendar_items(blob.read()), 1):
        yield Member(f"{number}.ics", len(item), partial(io.BytesIO, item))


MEMBERS = {"outlook": outlook_members, "mbox": mbox_members, "calendar": calendar_members}
