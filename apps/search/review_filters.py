"""Filters on the work done: coding, who coded, and scores. They read the database, so they are never behind."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from django.db.models import Q
from pyroaring import BitMap

from apps.coding.importing import parse_value
from apps.coding.models import Coding, Field
from apps.documents.core.bitmaps import bitmap_of
from apps.matters.errors import Refusal
from apps.matters.models import User
from apps.modeling.core.scale import shown
from apps.modeling.models import Review
from apps.modeling.ranking import scores_to_search
from apps.search.coded import coded_with
from apps.search.core import ranges
from apps.search.core.index import Index
from apps.search.core.nodes import Phrase, QueryError
from apps.search.core.segments import Entry, SegmentBuilder
from apps.search.core.tokens import quoted_words
from apps.search.fields import FilterField
from apps.search.searching import Searcher

EXAMPLES = {Field.Kind.YES_NO: "yes", Field.Kind.TEXT: "urgent"}


def filters(searcher: Searcher) -> Iterator[FilterField]:
    yield FilterField("codedby", partial(_coded_by, searcher), "ann", ("reviewer",), sways=True)
    for field in searcher.matter.fields.all():
        example = EXAMPLES.get(Field.Kind(field.kind)) or field.choices[-1]
        yield FilterField(field.name, partial(_coded, field), example, sways=True)
    reviews = list(searcher.matter.reviews.all()) if searcher.supervises else []
    for review in reviews:
        aliases = (f"score {review.name}", *["score"] * (len(reviews) == 1))
        yield FilterField(f"score{review.pk}", partial(_scoring, review), ">50", aliases, sways=True)


def _coded(field: Field, typed: str) -> BitMap:
    if field.kind == Field.Kind.TEXT:
        notes = field.codings.filter(value__isnull=False)
        if typed == "*":
            return BitMap(notes.values_list("number", flat=True))
        return _saying(notes.values_list("number", "value").iterator(), typed)
    try:
        wanted = None if typed == "*" else parse_value(field, typed)
    except Refusal as refusal:
        raise ValueError(f"{refusal} For any value, write *.") from refusal
    if wanted is None and typed != "*":
        raise ValueError(f"Give a value of {field}, or * for any.")
    return coded_with(field.matter, field, wanted if isinstance(wanted, list) else [wanted])


def _saying(notes: Iterator[tuple[int, Any]], typed: str) -> BitMap:
    """Those that have the word or phrase, which may hold wildcards."""
    try:
        words = quoted_words(f'"{typed}"', 0)
    except QueryError as error:
        raise ValueError(str(error)) from error
    if not (words := [word for word in words if word.text != "*"]):
        raise ValueError("This has no letter or digit to search for.")
    builder = SegmentBuilder()
    for number, note in notes:
        builder.add(Entry(number, [("text", note)]))
    segments = [builder.finish()] if len(builder) else []
    return bitmap_of(Index(segments).count(Phrase(tuple(words)), frozenset(["text"])).numbers)


def _coded_by(searcher: Searcher, typed: str) -> BitMap:
    """The documents on which a decision of theirs is in force."""
    codings = Coding.objects.filter(field__in=searcher.matter.fields.all(), value__isnull=False)
    if typed != "*":
        people = User.objects.filter(Q(username__iexact=typed) | Q(name__iexact=typed))
        team = searcher.matter.staff.filter(user__in=people)
        if not (team.exists() or searcher.matter.decisions.filter(author__in=people).exists()):
            raise ValueError(f"Nobody named {typed!r} works on this matter.")
        codings = codings.filter(decision__author__in=people)
    return BitMap(codings.values_list("number", flat=True))


def _scoring(review: Review, typed: str) -> BitMap:
    (low, high), scores = ranges.interval(typed, ranges.number), scores_to_search(review)
    if scores is None:
        raise ValueError(f"{review} has no scores at the moment.")
    points = shown(scores.astype(np.float64))
    return bitmap_of(np.flatnonzero((points >= low) & (points < high) & np.isfinite(points)))
