"""Duplicates, threads and families whose members are coded differently."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
from django.db.models import Max
from django.http import HttpResponseBase
from more_itertools import chunked
from pyroaring import AbstractBitMap, BitMap

from apps.analytics.analyses import edition_of
from apps.analytics.duplicates import finding
from apps.analytics.duplicates.building import NAME
from apps.analytics.threads.reading import thread_numbers
from apps.coding.blindness import blind_to
from apps.coding.fields import lowers_privilege, value_in_words
from apps.coding.models import Coding, Field, Level
from apps.documents.core.bitmaps import bitmap_of, numbers_in
from apps.documents.models import Document, document_key
from apps.documents.numbers import numbers_for_review, numbers_issued
from apps.documents.spreadsheets import table_response
from apps.matters.errors import Refusal
from apps.matters.models import Matter, User
from apps.modeling.models import Review
from apps.modeling.scopes import within_scope
from apps.queues.side_queues import MAX_SAMPLE
from apps.search.coded import coded_with
from apps.validation.agreement.rechecks import second_level
from apps.validation.agreement.recipients import ANYONE
from apps.validation.models import Recheck

KINDS = {"textual": "Textual duplicates", "near": "Near-duplicates", "thread": "Threads", "family": "Families"}
MEMBERS_SHOWN = 12
ROWS_A_QUERY = 500


@dataclass(frozen=True)
class Conflicts:
    """The groups of one kind that disagree on one field. As a sequence, it has each group's coded members."""

    field: Field
    kind: str
    coded: np.ndarray  # Group by group.
    bounds: np.ndarray

    def __len__(self) -> int:
        return len(self.bounds) - 1

    def __getitem__(self, places: slice) -> list[np.ndarray]:
        return [self.coded[self.bounds[place] : self.bounds[place + 1]] for place in range(len(self))[places]]

    @property
    def label(self) -> str:
        return KINDS[self.kind]


@dataclass(frozen=True)
class Member:
    number: int
    document: str
    title: str
    value: Any
    how: str
    level: int | None
    author: str


class Report:
    """`withheld` documents, which the reader has to code blind, count as not coded."""

    def __init__(self, matter: Matter, withheld: AbstractBitMap) -> None:
        self.matter, self.visible = matter, numbers_for_review(matter) - withheld
        self.count, self.fields = numbers_issued(matter), comparable_fields(matter)
        self._groups: dict[str, np.ndarray] = {}
        self._values: dict[int, tuple[np.ndarray, np.ndarray, np.ndarray]] = {}

    def of(self, field: Field, kind: str) -> Conflicts:
        if kind not in KINDS:
            raise Refusal(f"The kind is one of {', '.join(KINDS)}.")
        numbers, values, claims = self._values_of(field)
        groups = self._groups_of(kind)[numbers] if len(numbers) else numbers
        order = np.flatnonzero(groups >= 0)
        order = order[np.argsort(groups[order], kind="stable")]
        numbers, values, claims, groups = numbers[order], values[order], claims[order], groups[order]
        # An empty field differs from a privilege claim, since that is how "not privileged" is usually left.
        compared = np.flatnonzero((values != 0) | np.isin(groups, groups[claims]))
        numbers, values, groups = numbers[compared], values[compared], groups[compared]
        kept = np.isin(groups, groups[1:][(groups[1:] == groups[:-1]) & (values[1:] != values[:-1])])
        starts = np.flatnonzero(np.diff(groups[kept], prepend=-1))
        return Conflicts(field, kind, numbers[kept], np.append(starts, np.count_nonzero(kept)))

    def table(self) -> list[tuple[Field, list[Conflicts]]]:
        return [(field, [self.of(field, kind) for kind in KINDS]) for field in self.fields]

    @cached_property
    def _reviewed(self) -> BitMap:
        return BitMap().union(*(coded_with(self.matter, field, [None]) for field in self.fields))

    def _values_of(self, field: Field) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Documents; a number for each one's value, 0 if only other fields are coded; whether it claims privilege."""
        if field.pk not in self._values:
            values, claims = np.zeros(self.count, np.uint64), np.zeros(self.count, bool)
            tokens = np.random.default_rng(0).integers(1, 1 << 55, len(field.options), np.uint64)
            for option, token in zip(field.options, tokens, strict=True):
                having = numbers_in(coded_with(self.matter, field, [option]) & self.visible)
                values[having] += token
                claims[having] |= lowers_privilege(field, option, None)
            numbers = numbers_in(self._reviewed & self.visible) if claims.any() else np.flatnonzero(values)
            self._values[field.pk] = numbers.astype(np.int64), values[numbers], claims[numbers]
        return self._values[field.pk]

    def _groups_of(self, kind: str) -> np.ndarray:
        if kind not in self._groups:
            groups = self._groups[kind] = np.full(self.count, -1)
            if kind == "family":
                # By the head's range, which has an index of attachments alone. By its own, every row would be read.
                first, end = (document_key(self.matter.pk, number) for number in (0, self.count))
                attached = Document.objects.filter(head__gte=first, head__lt=end)
                keys = np.array(list(attached.values_list("pk", "head")), np.int64).reshape(-1, 2)
                members, heads = (keys[keys[:, 0] < end] - first).T
                groups[members], groups[heads] = heads, heads
            elif kind == "thread":
                known = thread_numbers(self.matter)[: self.count]
                groups[: len(known)] = known
            elif edition := edition_of(self.matter, NAME):
                known = finding.groups_of(self.matter, edition, kind)[: self.count]
                groups[: len(known)] = known
        return self._groups[kind]


def report_for(matter: Matter, reader: User) -> Report:
    return Report(matter, blind_to(matter, reader))


def comparable_fields(matter: Matter) -> list[Field]:
    return list(matter.fields.filter(retired=False).exclude(kind=Field.Kind.TEXT).select_related("condition_field"))


def field_named(matter: Matter, name: str) -> Field:
    for field in comparable_fields(matter):
        if field.name.casefold() == name.casefold():
            return field
    raise Refusal(f"There is no yes-or-no or choice field named {name[:100]!r}.")


def members(field: Field, numbers: Iterable[int]) -> Iterator[Member]:
    for some in chunked(numbers, ROWS_A_QUERY):
        named = Document.objects.numbered(field.matter, some).only("number", "identifier", "kind", "name", "subject")
        documents = {document.number: document for document in named}
        codings = field.codings.filter(number__in=some, value__isnull=False)
        rows = codings.values_list("number", "value", "decision__how", "decision__level", "decision__author__username")
        decided = {number: (value, how, level, author or "") for number, value, how, level, author in rows}
        for number in some:
            document = documents[number]
            yield Member(number, document.identifier, document.title, *decided.get(number, (None, "", None, "")))


def described(conflicts: Conflicts, groups: list[np.ndarray]) -> list[dict[str, Any]]:
    """Each group's size and some of its members: the rarest values first, so that the odd one out is never cut."""
    field = conflicts.field
    having = [coded_with(field.matter, field, [option]) for option in field.options]

    def rarest(group: list[int]) -> list[int]:
        values = {number: tuple(number in documents for documents in having) for number in group}
        tally = Counter(values.values())
        one_of_each = set({value: number for number, value in values.items()}.values())
        return sorted(sorted(group, key=lambda n: (n not in one_of_each, tally[values[n]]))[:MEMBERS_SHOWN])

    shown = [rarest(group.tolist()) for group in groups]
    rows = members(field, (number for some in shown for number in some))
    return [
        {"coded": len(group), "members": list(islice(rows, len(some)))}
        for group, some in zip(groups, shown, strict=True)
    ]


def download(matter: Matter, reader: User, *, field: str = "", kind: str = "", format: str = "csv") -> HttpResponseBase:
    """Of one field or all, and of one kind or all."""
    report = report_for(matter, reader)
    fields = [field_named(matter, field)] if field else report.fields
    found = [report.of(each, one) for each in fields for one in ([kind] if kind else KINDS)]

    def rows() -> Iterator[list[Any]]:
        yield ["Field", "Kind", "Group", "Document", "Title", "Value", "How", "Level", "By"]
        for conflicts in found:
            groups = np.repeat(np.arange(1, len(conflicts) + 1), np.diff(conflicts.bounds)).tolist()
            for group, one in zip(groups, members(conflicts.field, conflicts.coded.tolist()), strict=True):
                decision = [value_in_words(one.value), one.how, one.level, one.author]
                yield [conflicts.field.name, conflicts.label, group, one.document, one.title, *decision]

    return table_response(f"{matter.slug}-inconsistent-coding", rows(), format)


def queue_conflicts(review: Review, *, field: str, kind: str, to: str = ANYONE, actor: User) -> Recheck:
    """Each group's members follow one another. A group that has been read at second level since is not sent again."""
    conflicts = report_for(review.matter, actor).of(field_named(review.matter, field), kind)
    coded = bitmap_of(conflicts.coded)
    open_to_doubt, in_scope = coded - _checked(conflicts.field), within_scope(review, coded)
    groups = ([number for number in group.tolist() if number in in_scope] for group in conflicts[:])
    numbers = [number for group in groups if not open_to_doubt.isdisjoint(BitMap(group)) for number in group]
    if not numbers:
        raise Refusal("Nothing to queue: no such group in this review's scope is still to be read at second level.")
    description = f"{conflicts.label} that differ on {conflicts.field}"
    kind = Recheck.Kind.INCONSISTENT
    return second_level(review, kind, description, np.array(numbers), to, False, actor, MAX_SAMPLE)


def _checked(field: Field) -> BitMap:
    """Read at second level since this field was decided. A reader who agrees with a value does not save it again."""
    senior = Coding.objects.filter(field__matter=field.matter_id, decision__level__gt=Level.FIRST)
    read_at = dict(senior.values_list("number").annotate(Max("decision__position")))
    codings = field.codings.filter(number__in=senior.values("number")).values_list("number", "changed")
    return BitMap(read_at) - BitMap(number for number, changed in codings if changed > read_at.get(number, 0))
