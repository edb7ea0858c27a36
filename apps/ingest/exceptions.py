"""Finding the documents that could not be read, and those that were set aside."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from apps.documents.models import Copy, Document
from apps.ingest.core.limits import Reason
from apps.matters.models import Matter

ADVICE = {
    Reason.ENCRYPTED: "Ask the custodian for passwords, and retry with them.",
    Reason.CORRUPT: "Collect the file again or have it repaired, and replace it.",
    Reason.UNSUPPORTED: "Download it, convert it to PDF or another kind that is read, and replace it.",
    Reason.NO_TEXT: "It opened but has no words, so someone has to look at it.",
    Reason.OVER_A_LIMIT: "Download it, and load its parts or replace it with a smaller file.",
    Reason.MISSING_PROGRAM: "Install the program on the server, and retry.",
    Reason.INACCESSIBLE: "The server could not open it. Replace it with a copy of the file.",
    Reason.NOT_A_FILE: "Links and devices are never followed. Replace it with the file that it stands for.",
}
SET_ASIDE_AS = "Set aside as"
CHUNK = 500


@dataclass(frozen=True)
class Selection:
    """Which of a matter's exceptions, or of its documents that are set aside. What is left empty does not narrow it."""

    set_aside: bool = False
    reason: str = ""
    kind: str = ""
    load: int | None = None
    custodian: str = ""
    numbers: Sequence[int] = ()

    def documents(self, matter: Matter) -> QuerySet[Document]:
        # Each starts with the condition of a partial index, so that readable documents are never scanned.
        documents: QuerySet[Document] = Document.objects.of(matter)
        if self.set_aside:
            documents = documents.exclude(state="").filter(state=Document.State.SET_ASIDE)
        else:
            documents = documents.filter(rankable=False, state=Document.State.LIVE).exclude(exception="")
        wanted = {"exception__startswith": self.reason, "kind": self.kind, "number__in": self.numbers}
        documents = documents.filter(**{name: value for name, value in wanted.items() if value})
        found = {"job__load": self.load, "custodian": self.custodian}
        if found := {name: value for name, value in found.items() if value}:
            documents = documents.filter(Exists(Copy.objects.filter(document=OuterRef("pk"), **found)))
        return documents


class Listed(NamedTuple):
    document: Document
    reason: str
    detail: str
    source: str
    custodians: list[str]
    loads: list[int]


def counts_by_reason(documents: QuerySet[Document]) -> dict[str, int]:
    counts = documents.aggregate(**{r.name: Count("pk", filter=Q(exception__startswith=r.value)) for r in Reason})
    return {reason.value: counts[reason.name] for reason in Reason if counts[reason.name]}


def counts_by_kind(documents: QuerySet[Document]) -> dict[str, int]:
    return dict(documents.order_by("kind").values_list("kind").annotate(Count("pk")))


def custodians_of(documents: QuerySet[Document]) -> list[str]:
    copies = Copy.objects.filter(document__in=documents.order_by()).exclude(custodian="")
    return sorted(copies.values_list("custodian", flat=True).distinct(), key=str.casefold)


def for_listing(documents: QuerySet[Document]) -> QuerySet[Document]:
    return documents.select_related("matter", "parent")


def listed(documents: Sequence[Document]) -> list[Listed]:
    copies: dict[int, list[Any]] = defaultdict(list)
    found = Copy.objects.filter(document__in=[document.pk for document in documents]).order_by("pk")
    for key, *copy in found.values_list("document", "source", "custodian", "job__load"):
        copies[key].append(copy)
    rows = []
    for document in documents:
        sources, custodians, loads = zip(*copies[document.pk] or [("", "", None)], strict=True)
        reason, _, detail = document.exception.partition(": ")
        if document.state == Document.State.SET_ASIDE:
            reason, detail = "set aside", document.metadata.get(SET_ASIDE_AS, "")
        whose, brought = sorted(set(custodians) - {""}), sorted(set(loads) - {None})
        rows.append(Listed(document, reason, detail, sources[0], whose, brought))
    return rows


def export_rows(documents: QuerySet[Document]) -> Iterator[list[Any]]:
    yield ["id", "parent", "reason", "detail", "name", "kind", "source", "custodians", "loads", "size", "md5", "sha256"]
    after = -1
    while chunk := list(for_listing(documents).filter(pk__gt=after)[:CHUNK]):
        after = chunk[-1].pk
        for document, reason, detail, source, custodians, loads in listed(chunk):
            native = ["", "", ""] if document.size is None else [document.size, document.md5, document.sha256]
            where = [source, "; ".join(custodians), "; ".join(map(str, loads))]
            yield [document, document.parent or "", reason, detail, document.name, document.kind, *where, *native]
