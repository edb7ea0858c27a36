"""What is known of documents that their rows and legends may show. It is read from the database, a batch at a time."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from apps.coding.fields import value_in_words
from apps.coding.models import Field
from apps.documents.bulk import rows_having
from apps.documents.models import NUMBER_MASK, Copy, Document, document_key
from apps.matters.models import Matter
from apps.productions.core.columns import FIELD, HEADER
from apps.productions.core.rows import Facts
from apps.productions.core.specification import Specification
from apps.productions.volumes.coded import values_at
from apps.productions.volumes.specifications import column_fields, legend_field


def custodians_of(matter: Matter, numbers: Sequence[int]) -> dict[int, list[str]]:
    """In the order in which their copies were loaded."""
    keys, found = [document_key(matter.pk, number) for number in numbers], defaultdict[int, dict[str, None]](dict)
    for key, custodian in rows_having(Copy.objects.exclude(custodian="").order_by("pk"), "document", keys, "custodian"):
        found[key & NUMBER_MASK][" ".join(custodian.replace(";", ",").split())] = None
    return {number: list(names) for number, names in found.items()}


def whole_facts(document: Document, custodians: Sequence[str]) -> Facts:
    return Facts(
        **{name: getattr(document, name) for name in ("kind", "is_file", "subject", "sender", "to", "cc", "bcc")},
        **{name: getattr(document, name) for name in ("name", "date", "hidden", "identifier")},
        size=document.size,
        md5=document.md5,
        sha256="" if document.size is None else document.sha256,  # A table's row has one of its values.
        custodians=custodians,
        headers=document.metadata,
    )


def redacted_facts(document: Document, metadata: Mapping[str, str]) -> Facts:
    """Only what its redactions let out. A hash would let the other side test guesses at the hidden words."""
    said: dict[str, Any] = {name: metadata.get(name, "") for name in ("name", "subject", "sender", "to", "cc", "bcc")}
    return Facts(
        kind=document.kind,
        is_file=document.is_file,
        **said,
        date=datetime.fromisoformat(metadata["date"]) if "date" in metadata else None,
        custodians=metadata["custodians"].split("; ") if "custodians" in metadata else [],
        headers={key.removeprefix(HEADER): value for key, value in metadata.items() if key.startswith(HEADER)},
    )


def coded_cells(
    matter: Matter, agreed: Specification, numbers: Sequence[int], position: int
) -> dict[int, dict[str, str]]:
    """Each document's legend and chosen fields, as they stood at that position of the ledger."""
    cells: dict[int, dict[str, str]] = defaultdict(dict)
    if field := legend_field(matter, agreed):
        for number, value in values_at(field, numbers, position).items():
            cells[number]["CONFIDENTIALITY"] = "; ".join(filter(None, map(agreed.legend_for, _choices(field, value))))
    for name, field in column_fields(matter, agreed).items():
        for number, value in values_at(field, numbers, position).items():
            cells[number][FIELD + name] = value_in_words(value)
    return cells


def _choices(field: Field, value: Any) -> list[str]:
    if isinstance(value, bool):
        return [field.name] * value
    return value if isinstance(value, list) else [value]
