"""The one place that chooses which documents go out, and the form of each."""

from collections.abc import Collection
from pathlib import PurePosixPath

from pyroaring import AbstractBitMap, BitMap, FrozenBitMap

from apps.documents.models import Document
from apps.matters.models import Matter
from apps.productions.checks.barred import barred
from apps.productions.checks.kin import Kin, Member
from apps.productions.core.outgoing import Outgoing
from apps.productions.privilege.claims import claims_in
from apps.productions.redaction.state import redacted

NOTHING = FrozenBitMap()


def plan(
    matter: Matter,
    documents: AbstractBitMap,
    *,
    natives: Collection[str] = (),
    families: bool = True,
    leave_out: AbstractBitMap = NOTHING,
) -> Outgoing:
    """`natives` are the kinds ("spreadsheet") and extensions ("mp3") that go out as files where that is safe.

    Families are completed, and then `leave_out` is taken away. What is withheld gets a slip sheet only beside a member
    of its family that goes out: otherwise it is for the log alone. What is set aside or withdrawn never goes out.
    """
    kin, forbidden, marked = Kin(matter, documents), barred(matter), redacted(matter)
    known = BitMap(kin.members)
    chosen = (known if families else known & documents) & (kin.in_state(Document.State.LIVE) | forbidden)
    chosen -= BitMap(leave_out)
    secret = claims_in(matter).withhold | forbidden
    disclosed = chosen - secret
    heads = {kin.members[number].head for number in disclosed}
    withheld = BitMap(number for number in chosen & secret if kin.members[number].head in heads)

    # A native holds its attachments, so the parent of one that is held back is imaged instead.
    wanted = {each.lower().lstrip(".") for each in natives}
    holders = BitMap(kin.above((secret | marked) & known))
    native = BitMap(number for number in disclosed - marked - holders if _is_of(kin.members[number], wanted))
    return Outgoing(images=disclosed - marked - native, native=native, redacted=disclosed & marked, withheld=withheld)


def _is_of(member: Member, wanted: set[str]) -> bool:
    return bool(member.sha256) and (member.kind in wanted or PurePosixPath(member.name).suffix[1:].lower() in wanted)
