"""Moving all that a document holds into a sealed record, and back.

What stays is the tombstone of a withdrawn document, which the rest of the platform already passes over. Its decisions
stay in the ledger, which may never change, but no page reaches the decisions of a tombstone.
"""

import hashlib
import json
import re
import zlib
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone
from more_itertools import chunked

from apps.documents.adding import SAID
from apps.documents.models import Copy, Document, Text, document_key
from apps.documents.revising import leave_tombstones
from apps.ingest.models import Attempt, Problem, Replacement
from apps.matters.errors import Conflict
from apps.matters.models import Matter, User
from apps.matters.writes import Write
from apps.productions.clawback.families import arrange_families, natives_above, remember_families
from apps.productions.models import Dispute, Sealed, SealedMark, Sequestration
from apps.queues.models import Question
from apps.search.core.ranges import serial
from apps.validation.models import Unopenable

AT_ONCE = 100
BLANK = "(sequestered)"
COLUMNS = (*SAID, "identifier", "state", "metadata", "sha256", "md5", "size")
# A shorter text, such as a slip sheet's, is the same in documents that have nothing to do with each other.
FEWEST_WORDS = 12

Kind = SealedMark.Kind


def seal(write: Write, sequestration: Sequestration, numbers: Sequence[int], *, reloaded: bool = False) -> None:
    matter = write.matter
    for some in chunked(numbers, AT_ONCE):
        remember_families(matter, some)
    for some in chunked(numbers, AT_ONCE):
        digests = {}
        for document in Document.objects.numbered(matter, some).select_related("text").order_by("pk"):
            content = zlib.compress(json.dumps(_taken_from(matter, document), default=datetime.isoformat).encode())
            digests[document.number] = hashlib.sha256(content).hexdigest()
            sealed = sequestration.documents.create(
                number=document.number,
                identifier=document.identifier,
                bates=their_bates(document),
                reloaded=reloaded,
                content=content,
                digest=digests[document.number],
            )
            marks = {*marks_of(document), *((Kind.HOLDER, each) for each in natives_above(matter, document.number))}
            marks |= {(Kind.NATIVE, each) for each in document.copies.values_list("sha256", flat=True) if document.size}
            SealedMark.objects.bulk_create(SealedMark(sealed=sealed, kind=k, value=v) for k, v in marks if v)
        write.audit("documents.sequestered", sequestration=sequestration.number, reloaded=reloaded, digests=digests)
        leave_tombstones(write, some)
        arrange_families(write, some)


def unseal(write: Write, sealed: Sealed, ruling: str) -> None:
    matter = write.matter
    if not is_intact(sealed):
        raise Conflict(f"The sealed record of {sealed.identifier} is damaged. Restore the matter from a backup.")
    content = json.loads(zlib.decompress(sealed.content))
    columns = content["columns"]
    # The other side's replacement may have been loaded under the same id.
    while Document.objects.filter(matter=matter, identifier=columns["identifier"]).exists():
        columns["identifier"] = f"{columns['identifier'][-240:]}-restored"
    record = {"sequestration": sealed.sequestration.number, "number": sealed.number, "ruling": ruling}
    write.audit("document.restored", document=columns["identifier"], **record)
    key = document_key(matter.pk, sealed.number)
    Document.objects.filter(pk=key).update(**columns, revised=write.counters.audit)
    Text.objects.filter(pk=key).update(content=content["text"])
    for name, (rows, fields) in _mentions(matter, sealed.number).items():
        for pk, values in zip(list(rows.values_list("pk", flat=True)), content["mentions"][name], strict=False):
            rows.filter(pk=pk).update(**dict(zip(fields, values, strict=True)))
    reviews = list(matter.reviews.all())
    for question in content["questions"]:
        people = {role: User.objects.filter(username=question[role]).first() for role in ("asked_by", "answered_by")}
        Question.objects.create(**question | people | {"review": reviews[question["review"]]}, number=sealed.number)
    sealed.content, sealed.restored_at, sealed.ruling = b"", timezone.now(), ruling
    sealed.save()
    sealed.marks.all().delete()
    arrange_families(write, [sealed.number])


def is_intact(sealed: Sealed) -> bool:
    return hashlib.sha256(sealed.content).hexdigest() == sealed.digest


def marks_of(document: Document) -> Iterator[tuple[str, str]]:
    """What another copy of it would share with it."""
    yield Kind.IDENTIFIER, _hashed(document.identifier.casefold())
    if document.bates_begin:
        prefix, counter = serial(document.bates_begin)
        yield Kind.BATES, _hashed(f"{prefix} {counter}" if counter >= 0 else document.bates_begin.casefold())
    if document.size:
        yield Kind.NATIVE, document.sha256
    if len(words := re.findall(r"\w+", document.text.content.casefold())) >= FEWEST_WORDS:
        yield Kind.WORDS, _hashed(" ".join(words))


def their_bates(document: Document) -> str:
    return " to ".join(dict.fromkeys(filter(None, (document.bates_begin, document.bates_end))))


def _hashed(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _taken_from(matter: Matter, document: Document) -> dict[str, Any]:
    """All that is to be sealed. What other rows say of the document is blanked here."""
    mentions = {}
    for name, (rows, fields) in _mentions(matter, document.number).items():
        mentions[name] = list(rows.values_list(*fields))
        rows.update(**dict.fromkeys(fields, BLANK))
    reviews = list(matter.reviews.values_list("pk", flat=True))
    questions = [
        {name: getattr(each, name) for name in ("text", "asked_at", "answer", "answered_at")}
        | {"review": reviews.index(each.review_id), "asked_by": each.asked_by.username}
        | {"answered_by": each.answered_by.username if each.answered_by else None}
        for each in Question.objects.filter(review__in=reviews, number=document.number).order_by("pk")
    ]
    columns = {name: getattr(document, name) for name in (*COLUMNS, "date")}
    return {"columns": columns, "text": document.text.content, "mentions": mentions, "questions": questions}


def _mentions(matter: Matter, number: int) -> dict[str, tuple[QuerySet[Any], tuple[str, ...]]]:
    """Rows that name its file or tell of it. They stay, since they keep its native and the counts of its load."""
    key = document_key(matter.pk, number)
    mentions: dict[str, tuple[QuerySet[Any], tuple[str, ...]]] = {
        "copies": (Copy.objects.filter(document=key), ("source",)),
        "problems": (Problem.objects.filter(document=key), ("source", "reason")),
        "attempts": (Attempt.objects.filter(document=key), ("source", "detail")),
        "replacements": (Replacement.objects.filter(document=key), ("name", "new_name", "exception")),
        "unopenable": (Unopenable.objects.filter(review__matter=matter, number=number), ("reason",)),
        "disputes": (Dispute.objects.filter(released__release__matter=matter, released__number=number), ("reason",)),
    }
    return {name: (rows.order_by("pk"), fields) for name, (rows, fields) in mentions.items()}
