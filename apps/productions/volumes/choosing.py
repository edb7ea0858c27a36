"""Which documents a new volume holds: what a search finds, with their families, less what the other side has."""

from dataclasses import dataclass

from pyroaring import AbstractBitMap, BitMap

from apps.matters.errors import Conflict
from apps.matters.models import Matter
from apps.productions.checks.kin import Kin
from apps.productions.checks.planning import plan
from apps.productions.core.outgoing import Outgoing
from apps.productions.core.specification import Specification
from apps.productions.models import Volume
from apps.productions.privilege.screen import screen_caveats
from apps.productions.volumes.records import STANDING, standing_forms
from apps.search.searching import Searcher


@dataclass(frozen=True)
class Choice:
    found: BitMap
    outgoing: Outgoing
    before: BitMap  # Left out, since another volume has them.
    released: BitMap  # Going out again, since more of them may be seen than when they last did.
    unfinished: list[Volume]  # Those among the other volumes that are not final.
    caveats: list[str]  # Why the search may have missed documents, or privileged ones may be among them.


def choose(matter: Matter, query: str, specification: Specification) -> Choice:
    searcher = Searcher(matter, supervises=True)
    found = searcher.search(query).documents
    outgoing, before, released = still_owed(matter, found, specification)
    unfinished = list(matter.volumes.filter(state__in=[Volume.State.BUILDING, Volume.State.STAGED]))
    if unfinished and (before or released):
        _refuse_split_families(matter, outgoing, unfinished)
    unfinished = [volume for volume in unfinished if before.intersect(volume.outgoing.documents)]
    return Choice(found, outgoing, before, released, unfinished, [*searcher.caveats(), *screen_caveats(matter)])


def still_owed(
    matter: Matter, documents: AbstractBitMap, specification: Specification, *, besides: Volume | None = None
) -> tuple[Outgoing, BitMap, BitMap]:
    """What goes out, what is left out as produced, and what goes out again. Volumes not yet final count too."""
    wanted = plan(matter, documents, natives=specification.natives)
    had = standing_forms(matter, STANDING, besides=besides)
    before = (had.whole | (had.redacted - wanted.whole) | (had.withheld - wanted.disclosed)) & wanted.documents
    outgoing = plan(matter, documents, natives=specification.natives, leave_out=before) if before else wanted
    return outgoing, before, outgoing.documents & had.documents


def _refuse_split_families(matter: Matter, outgoing: Outgoing, unfinished: list[Volume]) -> None:
    """A late member's row cites its family's numbers, which must not be of a volume that may yet be discarded."""
    relatives = BitMap(Kin(matter, outgoing.documents).members)
    for volume in unfinished:
        if relatives.intersect(volume.outgoing.documents):
            raise Conflict(f"Some of these belong to families in {volume}. Finalise or discard that volume first.")
