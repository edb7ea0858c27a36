"""What people put into the privilege log: descriptions, and subjects that they approve."""

import hashlib
from collections.abc import Collection, Mapping
from itertools import islice

from more_itertools import chunked
from pyroaring import AbstractBitMap, BitMap

from apps.documents.numbers import documents_numbered
from apps.matters.errors import Conflict, Refusal
from apps.matters.models import Matter, User
from apps.matters.writes import Write, writing
from apps.productions.models import PrivilegeLogEntry
from apps.productions.privilege.log import logged
from apps.productions.privilege.log_lines import subjects_of

AT_ONCE = 500
LONGEST = 2000


def digest_of(subject: str) -> str:
    return hashlib.sha256(subject.encode(errors="replace")).hexdigest()


def describe(matter: Matter, numbers: AbstractBitMap, description: str, *, actor: User) -> None:
    """An empty description brings the draft back."""
    description = " ".join(description.replace("\0", " ").split())
    if len(description) > LONGEST:
        raise Refusal(f"A description may have up to {LONGEST:,} characters.")
    _check_logged(matter, numbers)
    for some in chunked(numbers, AT_ONCE):
        with writing(matter, actor) as write:
            store(write, "description", dict.fromkeys(some, description))
            write.audit("privilege_log.described", numbers=some, description=description)


def approve_subjects(matter: Matter, seen: Mapping[int, str], *, actor: User) -> int:
    """`seen` has, by number, the digest of the text that the person read. Returns how many had a subject."""
    _check_logged(matter, seen)
    if len(seen) > AT_ONCE:
        raise Refusal(f"Approve up to {AT_ONCE} subjects at a time.")
    with writing(matter, actor) as write:
        documents = documents_numbered(matter, list(seen))
        offered = subjects_of(matter, documents)
        if changed := [each for each in documents if digest_of(offered[each.number]) != seen[each.number]]:
            raise Conflict(f"That is not the subject or file name that {changed[0]} has now. Nothing was approved.")
        subjects = {number: subject for number, subject in offered.items() if subject}
        store(write, "subject", subjects)
        write.audit("privilege_log.subjects_approved", digests={str(number): seen[number] for number in subjects})
    return len(subjects)


def withdraw_subjects(matter: Matter, numbers: AbstractBitMap, *, actor: User) -> None:
    for some in chunked(numbers, AT_ONCE):
        with writing(matter, actor) as write:
            if matter.log_entries.filter(number__in=some).exclude(subject="").update(subject=""):
                write.audit("privilege_log.subjects_withdrawn", numbers=some)


def store(write: Write, column: str, values: Mapping[int, str | int]) -> None:
    PrivilegeLogEntry.objects.bulk_create(
        [PrivilegeLogEntry(matter=write.matter, number=number, **{column: value}) for number, value in values.items()],
        update_conflicts=True,
        update_fields=[column],
        unique_fields=["matter", "number"],
    )


def _check_logged(matter: Matter, numbers: Collection[int] | AbstractBitMap) -> None:
    if not numbers:
        raise Refusal("Choose at least one entry of the log.")
    if others := documents_numbered(matter, list(islice(BitMap(numbers) - logged(matter), 1))):
        raise Refusal(f"{others[0]} is not in the log.")
