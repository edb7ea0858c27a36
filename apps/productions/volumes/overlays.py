"""Overlays, which tell the other side of custodians whose copies were found after a document was produced."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

from more_itertools import chunked
from pyroaring import BitMap

from apps.documents.core.disk import is_intact, sync
from apps.documents.sets import store_set
from apps.matters.errors import Conflict, Refusal
from apps.matters.models import Matter, User
from apps.matters.writes import writing
from apps.productions.checks.barred import barred
from apps.productions.core.loadfiles import BYTE_ORDER_MARK, dat_line
from apps.productions.models import Overlay, Produced, Volume
from apps.productions.privilege.claims import claims_in
from apps.productions.redaction.state import redacted
from apps.productions.volumes.facts import custodians_of

CHUNK = 500
BETWEEN = "; "


class Late(NamedTuple):
    row: int  # The key of its `Produced`.
    number: int
    volume: Volume
    bates: str
    told: str
    custodians: str


def late_custodians(matter: Matter) -> Iterator[Late]:
    """Of documents that went out whole, in final volumes whose columns name custodians, and are not now held back."""
    claims = claims_in(matter)
    held = claims.withhold | claims.redact | redacted(matter) | barred(matter)
    for volume in matter.volumes.filter(state=Volume.State.FINAL):
        if not {"CUSTODIAN", "ALLCUSTODIANS"} & set(volume.agreed.sources):
            continue
        numbers = volume.outgoing.whole - held
        rows = volume.documents.order_by("first").values_list("pk", "number", "first", "custodians").iterator()
        for some in chunked(rows, CHUNK):
            found = custodians_of(matter, [number for _, number, *_ in some if number in numbers])
            for key, number, first, told in some:
                known = told.split(BETWEEN) if told else []
                if new := [name for name in found.get(number, ()) if name not in known]:
                    yield Late(key, number, volume, volume.bates(first), told, BETWEEN.join([*known, *new]))


def make_overlay(matter: Matter, *, actor: User | None) -> Overlay:
    """Each row has a document's first number and all its custodians, under the headings of the latest volume."""
    made = matter.overlays.count()
    if not (late := list(late_custodians(matter))):
        raise Refusal("No custodian has been found for a produced document since the other side was last told.")
    agreed = late[-1].volume.agreed
    headings = dict(zip(agreed.sources, agreed.headings, strict=True))
    lines = [dat_line(headings.get(source, source) for source in ("BEGBATES", "ALLCUSTODIANS"))]
    lines += [dat_line((each.bates, each.custodians)) for each in late]
    content = (BYTE_ORDER_MARK + "".join(lines)).encode()
    rows = defaultdict(list)
    for each in late:
        rows[each.custodians].append(each.row)
    with writing(matter, actor) as write:
        if matter.overlays.count() != made:
            raise Conflict("Someone else has just made an overlay.")
        overlay = Overlay.objects.create(
            matter=matter,
            name=f"OVERLAY{made + 1:03}",
            documents_id=store_set(matter, BitMap(each.number for each in late)),
            rows=len(late),
            sha256=hashlib.sha256(content).hexdigest(),
            created_by=actor,
        )
        for custodians, keys in rows.items():
            for some in chunked(keys, CHUNK):
                Produced.objects.filter(pk__in=some).update(custodians=custodians)
        overlay.path.parent.mkdir(parents=True, exist_ok=True)
        overlay.path.write_bytes(content)
        for path in (overlay.path, *overlay.path.parents[:2]):
            sync(path)
        write.audit("overlay.made", overlay=overlay.name, rows=overlay.rows, sha256=overlay.sha256)
    return overlay


def open_overlay(overlay: Overlay, *, actor: User | None) -> BinaryIO:
    """The caller closes it."""
    if not is_intact(overlay.path, overlay.sha256):
        raise Conflict(f"{overlay} is missing or was altered in the data folder. Restore it from a backup.")
    with writing(overlay.matter, actor) as write:
        write.audit("overlay.downloaded", overlay=overlay.name)
    return overlay.path.open("rb")
