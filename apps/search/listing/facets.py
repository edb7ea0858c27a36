"""How results divide by custodian, type, domain and coding. Each count comes with the filter that finds those."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from pyroaring import AbstractBitMap

from apps.coding.fields import value_in_words
from apps.coding.models import Field
from apps.documents.core.bitmaps import numbers_in
from apps.search.coded import coded_among
from apps.search.core.index import Index
from apps.search.core.nodes import Filter, Not
from apps.search.core.ordering import stretch
from apps.search.searching import Searcher

VALUES = 25


@dataclass(frozen=True)
class Share:
    label: str
    count: int
    filter: str


class Facet(NamedTuple):
    name: str
    values: list[Share]
    others: int = 0  # How many rarer values there are.


def label_facets(index: Index, documents: AbstractBitMap) -> list[Facet]:
    among = np.zeros(index.size, bool)
    among[numbers_in(documents)] = True
    facets = []
    for name in ("custodian", "type", "domain"):
        values, numbers, codes = index.facet(name)
        counts = np.bincount(codes.compress(among.take(numbers)), minlength=len(values))
        present = int(np.count_nonzero(counts))
        exactly = "@" * (name == "domain")  # Without it, a domain includes those below it.
        shares = [
            Share(values[code], int(counts[code]), str(Filter(name, exactly + values[code])))
            for code in stretch(-counts, 0, min(present, VALUES)).tolist()
        ]
        facets.append(Facet(name, shares, present - len(shares)))
    return facets


def coding_facets(searcher: Searcher, fields: list[Field], ledger: int, documents: AbstractBitMap) -> list[Facet]:
    """Of the fields that any of these documents has a value for."""
    counts, facets = coded_among(searcher.matter, fields, ledger, documents - searcher.withheld), []
    for field in fields:
        if coded := counts.get((field.pk, None)):
            name = f"coded {field.name}" if f"coded {field.name}" in searcher.filters else field.name
            labels = {value_in_words(option): counts.get((field.pk, option), 0) for option in field.options}
            shares = [Share(label, count, str(Filter(name, label))) for label, count in labels.items()]
            shares.append(Share("Not coded", len(documents) - coded, str(Not(Filter(name, "*")))))
            facets.append(Facet(name, [share for share in shares if share.count]))
    return facets
