"""The analysis of who is on each message."""

from collections.abc import Iterator

import orjson
from django.db.models import TextField
from django.db.models.functions import Cast

from apps.analytics.analyses import Result, Work
from apps.analytics.core.correspondence import VERSION, Message, updated
from apps.matters.models import Matter

NAME = "people"
MESSAGES = ("email", "calendar", "chat")
ORIGINALS = ("X-From", "X-To", "X-cc", "X-bcc")


def basis(matter: Matter) -> str:
    return VERSION


def build(work: Work) -> Result:
    arrays, addresses = updated(work.before.arrays if work.before else None, work.changed, messages_of(work))
    return Result(arrays, f"{addresses:,} address{'es' * (addresses != 1)} and names")


def messages_of(work: Work) -> Iterator[Message]:
    """A file's author has written to nobody, and is left out."""
    columns = ("kind", Cast("metadata", TextField()), "sender", "to", "cc", "bcc")
    for number, kind, metadata, *headers in work.rows("Reading senders and recipients", *columns):
        if kind in MESSAGES or any(headers[1:]):
            others = orjson.loads(metadata) if '"X-' in metadata else {}
            yield Message(number, headers, [others.get(name, "") for name in ORIGINALS])
