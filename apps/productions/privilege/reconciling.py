"""Whether coding, redactions, the log and the volumes tell one story, and which documents do not."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

from django.http import HttpResponseBase
from more_itertools import chunked
from pyroaring import BitMap

from apps.documents.models import Document
from apps.documents.numbers import documents_numbered, numbers_withdrawn
from apps.documents.spreadsheets import check_format, table_response
from apps.matters.access import Access
from apps.matters.models import Matter
from apps.matters.writes import writing
from apps.productions.privilege.claims import claims_in, privilege_fields
from apps.productions.privilege.log import logged_claims
from apps.productions.privilege.log_editing import AT_ONCE
from apps.productions.privilege.log_export import refuse_if_partly_hidden
from apps.productions.privilege.log_lines import log_id
from apps.productions.redaction.state import redacted_for_privilege
from apps.productions.volumes.records import WRITTEN, bates_of, standing_forms, standing_in
from apps.search.coded import coded_with


class Count(NamedTuple):
    label: str
    withheld: int
    redacted: int
    is_total: bool = False


class Mismatch(NamedTuple):
    name: str
    sentence: str
    remedy: str
    documents: BitMap

    @property
    def size(self) -> int:
        return len(self.documents)


class Named(NamedTuple):
    document: Document
    log_id: str
    bates: str
    mismatch: Mismatch


@dataclass(frozen=True)
class Reconciliation:
    matter: Matter
    counts: list[Count]
    volumes: list[Count]
    mismatches: list[Mismatch]

    @property
    def documents(self) -> BitMap:
        return BitMap().union(*(each.documents for each in self.mismatches))

    def __len__(self) -> int:
        return sum(each.size for each in self.mismatches)

    def __getitem__(self, wanted: slice) -> list[Named]:
        """Each document under each mismatch that it has."""
        pairs = list(islice(((n, each) for each in self.mismatches for n in each.documents), wanted.start, wanted.stop))
        return list(_named(self.matter, pairs))


def reconcile(matter: Matter) -> Reconciliation:
    """Staged volumes count as well as final ones, so that a mismatch shows before it goes out."""
    coded, drawn, log, gone = (
        claims_in(matter),
        redacted_for_privilege(matter),
        logged_claims(matter),
        numbers_withdrawn(matter),
    )
    out = standing_forms(matter, WRITTEN)
    with_basis = coded_with(matter, privilege_fields(matter).basis, [None]) | drawn
    exported = BitMap(matter.log_entries.exclude(serial=None).values_list("number", flat=True))

    def count(label: str, among: BitMap, *, is_total: bool = False) -> Count:
        return Count(label, len(log.withhold & among), len(log.redact & among), is_total)

    withhold, redact = coded.withhold - gone, (coded.redact | drawn) - coded.withhold - gone
    counts = [
        Count("Coded or redacted for privilege", len(withhold), len(redact), True),
        Count("Less those in no responsive family and no volume", len(withhold - log.any), len(redact - log.any)),
        count("In the log", log.any, is_total=True),
        count("Of those, a slip sheet in a volume", out.withheld),
        count("Redacted in a volume", out.redacted),
        count("Whole in a volume", out.whole),
        count("In no volume", log.any - out.documents),
    ]
    forms = ((volume, standing_in([volume])) for volume in matter.volumes.filter(state__in=WRITTEN))
    volumes = [Count(f"{volume} ({volume.state})", len(each.withheld), len(each.redacted)) for volume, each in forms]
    recall = "Claw it back or, if the volume is only staged, stage it again."
    mismatches = [
        Mismatch("produced", "Logged as withheld, but a volume discloses it.", recall, log.withhold & out.disclosed),
        Mismatch("unredacted", "Logged as redacted, but a volume has it whole.", recall, log.redact & out.whole),
        Mismatch(
            "unlogged",
            "A volume has a slip sheet for it, but it is not logged as withheld.",
            "Produce it, or code it as withheld.",
            out.withheld - log.withhold - gone,
        ),
        Mismatch(
            "undrawn",
            "Logged as redacted, but it has no redaction for privilege.",
            "Redact it, or change its coding.",
            log.redact - drawn,
        ),
        Mismatch(
            "uncoded",
            "It has a redaction for privilege, but is not coded for redaction.",
            "Code its Privilege as Redact, or remove the redaction.",
            log.redact - coded.redact,
        ),
        Mismatch("baseless", "Logged with no basis.", "Code its basis.", log.any - with_basis),
        Mismatch(
            "dropped",
            "It was in an exported log, is no longer logged, and has not been produced.",
            "Produce it, or tell the other side why it left the log.",
            exported - log.any - out.documents - gone,
        ),
    ]
    return Reconciliation(matter, counts, volumes, [each for each in mismatches if each.documents])


def reconciliation_for(access: Access) -> Reconciliation:
    found = reconcile(access.matter)
    refuse_if_partly_hidden(access, found.documents)
    return found


def export_reconciliation(access: Access, format: str = "xlsx") -> HttpResponseBase:
    """For our own side: it has our ids."""
    check_format(format)
    found = reconciliation_for(access)
    with writing(access.matter, access.user) as write:
        write.audit("privilege_log.reconciliation_exported", mismatches=len(found))
    counts = [("", "Withheld", "Redacted"), *(count[:3] for count in found.counts + found.volumes)]
    return table_response("Privilege reconciliation", {"Counts": counts, "Do not tally": _rows(found)}, format)


def _rows(found: Reconciliation) -> Iterator[list[Any]]:
    yield ["Document", "Log ID", "Bates range", "What does not tally", "What to do"]
    for mismatch in found.mismatches:
        for some in chunked(mismatch.documents, AT_ONCE):
            for each in _named(found.matter, [(number, mismatch) for number in some]):
                yield [each.document.identifier, each.log_id, each.bates, mismatch.sentence, mismatch.remedy]


def _named(matter: Matter, pairs: list[tuple[int, Mismatch]]) -> Iterator[Named]:
    numbers = list({number for number, _ in pairs})
    documents = {document.number: document for document in documents_numbered(matter, numbers)}
    serials = dict(matter.log_entries.filter(number__in=numbers).values_list("number", "serial"))
    ranges = bates_of(matter, numbers, WRITTEN)
    for number, mismatch in pairs:
        bates = "; ".join(map(str, ranges.get(number, [])))
        yield Named(documents[number], log_id(serials.get(number)), bates, mismatch)
