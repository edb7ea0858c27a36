"""What is to be written: a whole volume, or replacements for some of its documents."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from pyroaring import BitMap

from apps.documents.models import NUMBER_MASK
from apps.productions.checks.kin import rows_of
from apps.productions.core.lineage import Lineage
from apps.productions.core.outgoing import Outgoing
from apps.productions.core.specification import Specification
from apps.productions.models import Volume


@dataclass
class Edition:
    volume: Volume
    outgoing: Outgoing
    root: Path
    work: Path  # Holds what a second attempt can take up. It is removed at the end.
    ledger_position: int
    replaces: bool = False

    @cached_property
    def agreed(self) -> Specification:
        return self.volume.agreed

    @cached_property
    def lineage(self) -> Lineage:
        matter, documents = self.volume.matter, self.outgoing.documents
        heads = BitMap(head & NUMBER_MASK if head else number for number, head in rows_of(matter, documents, "head"))
        return Lineage(
            documents, {n: parent & NUMBER_MASK for n, parent in rows_of(matter, heads, "parent", by="head")}
        )
