"""The second-level privilege queues: what waits in each, and who holds it."""

import re
from dataclasses import dataclass
from itertools import chain, islice
from typing import NamedTuple

from django.db.models import QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.utils import timezone
from pyroaring import BitMap

from apps.coding.blindness import blind_to
from apps.coding.models import Level
from apps.documents.families import members_by_family
from apps.documents.models import Document
from apps.documents.numbers import numbers_for_review
from apps.documents.reach import give, within_reach
from apps.matters.access import Access
from apps.matters.errors import Refusal
from apps.matters.models import Counters, Matter, User
from apps.matters.writes import Write, writing
from apps.productions.models import PrivilegeLease, PrivilegeSample
from apps.productions.privilege.calls import where
from apps.productions.privilege.claims import privilege_fields
from apps.productions.privilege.readers import may_review_privilege
from apps.productions.privilege.responsive import responsive_families
from apps.productions.privilege.samples import result_of
from apps.productions.privilege.screen import ScreenState
from apps.queues.leases import LEASE, SKIP
from apps.queues.models import Skip
from apps.search.searching import Searcher

MOST_HELD = 25
NAME = re.compile(r"|(?:hits|all):.*|sample:\d{1,9}|document:\d{1,9}:\d{1,18}", re.DOTALL)
NAMES = "Leave it empty for the hits in responsive families, or give hits:QUERY, all:QUERY or sample:N."
TITLES = {
    "": "Hits among responsive documents and their families",
    "hits": "Hits among a search's documents and their families",
    "all": "All of a search's documents",
    "sample": "A random sample",
    "document": "One document",
}


class Stamp(NamedTuple):
    """How things stood when a document was handed over."""

    ledger: int
    audit: int
    screen: int

    @classmethod
    def now(cls, matter: Matter) -> "Stamp":
        counters, version = Counters.objects.get(pk=matter.pk), matter.privilege_screens.count()
        return cls(counters.ledger, counters.audit, version)

    def __str__(self) -> str:
        return ".".join(map(str, self))


@dataclass(frozen=True)
class PrivilegeQueue:
    access: Access
    kind: str
    argument: str
    sample: PrivilegeSample | None

    @property
    def title(self) -> str:
        return TITLES[self.kind]

    @property
    def ledger_name(self) -> str:
        return f"privilege:{self.sample.queue}" if self.sample else "privilege"

    def waiting(self, state: ScreenState) -> BitMap:
        """What this person could still decide, whoever holds it."""
        matter = self.access.matter
        waiting = self._undecided(state) - blind_to(matter, self.access.user)
        if self.access.supervises or self.sample:
            return waiting
        return waiting - where(state.calls.level == Level.ADJUDICATION)

    def _undecided(self, state: ScreenState) -> BitMap:
        matter = self.access.matter
        if self.sample:
            return BitMap() if self.sample.closed_at else result_of(self.sample).unread
        if self.kind == "document":
            number, position = map(int, self.argument.split(":"))
            if number not in numbers_for_review(matter) or not within_reach(self.access, [number]):
                return BitMap()
            return BitMap([number] if state.calls.cleared[number] <= position or number in state.uncleared else [])
        if not self.kind:
            return state.uncleared & responsive_families(matter)
        searcher = Searcher(matter, supervises=self.access.supervises, reader=self.access.user)
        searcher = Searcher.of(self.access) if self.kind == "all" else searcher  # Or a reader could ask for anything.
        found = searcher.search(self.argument, families=self.kind == "hits").documents
        return found & state.uncleared if self.kind == "hits" else found - state.cleared


def access_queue(access: Access, name: str) -> PrivilegeQueue:
    if not may_review_privilege(access.matter, access.user):
        raise Http404
    if not NAME.fullmatch(name):
        raise Refusal(f"There is no such queue. {NAMES}")
    kind, _, argument = name.partition(":")
    sample = get_object_or_404(access.matter.privilege_samples, serial=argument) if kind == "sample" else None
    return PrivilegeQueue(access, kind, argument, sample)


def lease(queue: PrivilegeQueue, waiting: BitMap, later: BitMap, stamp: Stamp, count: int) -> list[int]:
    """All that the person holds of `waiting`, in order, topped up to `count` and to the end of a family.

    `waiting` was worked out after `stamp` and without the lock. Those of it that are in `later` go last.
    """
    matter, user = queue.access.matter, queue.access.user
    with writing(matter, user) as write:
        now, leases, deciding = timezone.now(), matter.privilege_leases, privilege_fields(matter).deciding
        meanwhile = matter.decisions.filter(position__gt=stamp.ledger, level__gt=Level.FIRST, undoes=None)
        waiting = waiting - BitMap(
            n for n, pk in meanwhile.values_list("number", "field") if pk in {f.pk for f in deciding}
        )
        own = leases.filter(holder=user).order_by("turn").values_list("number", flat=True)
        held = [number for number in own if number in waiting]
        free = waiting - BitMap(held) - held_by_others(matter, user) - skipped_by(matter, user)
        in_order = (n for n in queue.sample.drawn if n in free) if queue.sample else chain(free - later, free & later)
        new = list(islice(in_order, max(count - len(held), 0)))
        if new and not queue.sample:
            families = members_by_family(matter, new)
            with_kin = dict.fromkeys(member for n in new for member in families.get(n, [n]) if member in free)
            new = list(with_kin)[: max(MOST_HELD - len(held), len(new))]
        leases.filter(holder=user, number__in=held).update(expires_at=now + LEASE)
        _grant(
            write, user, new, turn=MOST_HELD + max(leases.filter(holder=user).values_list("turn", flat=True), default=0)
        )
        if new:
            write.audit("privilege.leased", numbers=new)
    return held + new


def hand_back(write: Write, user: User, number: int) -> None:
    """To the front of the person's queue, unless a colleague has it by now."""
    if number not in held_by_others(write.matter, user):
        _grant(write, user, [number], turn=-write.counters.audit)


def skip(queue: PrivilegeQueue, document: Document) -> None:
    matter, user = queue.access.matter, queue.access.user
    with writing(matter, user) as write:
        matter.privilege_leases.filter(holder=user, number=document.number).delete()
        field, until = privilege_fields(matter).for_review(), timezone.now() + SKIP
        Skip.objects.update_or_create(field=field, user=user, number=document.number, defaults={"until": until})
        write.audit("privilege.skipped", document=document.identifier)


def unskip(queue: PrivilegeQueue, document: Document | None = None) -> None:
    """Without a document, all that the person has skipped."""
    matter, user = queue.access.matter, queue.access.user
    with writing(matter, user) as write:
        skips = _skips(matter, user)
        if count := (skips.filter(number=document.number) if document else skips).delete()[0]:
            if document:
                hand_back(write, user, document.number)
            write.audit("privilege.skips_undone", count=count)


def release(queue: PrivilegeQueue) -> None:
    with writing(queue.access.matter, queue.access.user) as write:
        if count := write.matter.privilege_leases.filter(holder=queue.access.user).delete()[0]:
            write.audit("privilege.leases_released", count=count)


def held_by_others(matter: Matter, user: User) -> BitMap:
    leases = matter.privilege_leases.filter(expires_at__gt=timezone.now()).exclude(holder=user)
    return BitMap(leases.values_list("number", flat=True))


def skipped_by(matter: Matter, user: User) -> BitMap:
    return BitMap(_skips(matter, user).values_list("number", flat=True))


def _skips(matter: Matter, user: User) -> QuerySet[Skip]:
    return Skip.objects.filter(field__in=privilege_fields(matter).deciding, user=user, until__gt=timezone.now())


def _grant(write: Write, user: User, numbers: list[int], *, turn: int) -> None:
    give(write.matter, user, numbers)
    terms = {"matter": write.matter, "holder": user, "expires_at": timezone.now() + LEASE}
    PrivilegeLease.objects.bulk_create(
        [PrivilegeLease(number=number, turn=turn + place, **terms) for place, number in enumerate(numbers)],
        update_conflicts=True,
        update_fields=["holder", "turn", "expires_at"],
        unique_fields=["matter", "number"],
    )
