"""Productions in searches, lists, exports and the viewer."""

import re
from collections.abc import Callable, Collection, Iterator
from functools import partial
from typing import Any

from django.http import HttpRequest
from django.template.loader import render_to_string
from pyroaring import AbstractBitMap, BitMap

from apps.coding.blindness import blind_to
from apps.documents.models import Document, DocumentSet
from apps.documents.sets import stored_set
from apps.matters.access import Access
from apps.matters.models import Matter
from apps.productions.core.outgoing import Form
from apps.productions.models import Volume
from apps.productions.volumes.outstanding import outstanding
from apps.productions.volumes.records import FINAL, WRITTEN, bates_of
from apps.search.core import ranges
from apps.search.fields import FilterField
from apps.search.searching import Searcher

FORMS = {
    Form.IMAGES: "Imaged",
    Form.NATIVE: "Native",
    Form.REDACTED: "Redacted",
    Form.WITHHELD: "Withheld (slip sheet)",
}


def filters(searcher: Searcher) -> Iterator[FilterField]:
    yield FilterField("produced", partial(_produced, searcher), "VOL001", sways=True)
    if searcher.supervises:
        yield FilterField("outstanding", partial(_outstanding, searcher.matter), "yes", sways=True)
        yield FilterField("set", partial(_in_set, searcher.matter), "3f9a1c07d2b64e58", sways=True)


def with_bates(searcher: Searcher, typed: str) -> BitMap:
    """The documents that have a page in the range. Only supervisors find those of a volume that is staged."""
    volumes = list(searcher.matter.volumes.filter(state__in=_seen(searcher.supervises)))
    if typed == "*" or not volumes:
        return BitMap().union(*(volume.outgoing.documents for volume in volumes))
    (prefix, (low, high)), found = ranges.serial_interval(typed), BitMap()
    for volume in volumes:
        first = volume.first or 0
        # A prefix may itself end in digits, which a typed number runs together with the counter.
        code, begin = ranges.serial(volume.bates(first))
        if code != prefix or high <= begin or low >= begin + volume.pages:
            continue
        if low <= begin and high >= begin + volume.pages:
            found |= volume.outgoing.documents
            continue
        start, stop = (int(end) - begin + first for end in (max(low, begin), min(high, begin + volume.pages)))
        opening = volume.documents.filter(first__lte=start).order_by("-first")[:1]
        for rows in (opening, volume.documents.filter(first__gt=start, first__lt=stop)):
            found.update(rows.values_list("number", flat=True))
    return found


def produced_as(matter: Matter, numbers: Collection[int]) -> dict[int, list[str]]:
    return {number: [str(each) for each in found] for number, found in bates_of(matter, numbers).items()}


def export_columns(matter: Matter) -> Callable[[Collection[int]], list[dict[str, Any]]]:
    def records(numbers: Collection[int]) -> list[dict[str, Any]]:
        found = produced_as(matter, numbers)
        return [{"produced_as": "; ".join(found[number])} if number in found else {} for number in numbers]

    return records


def appearances(access: Access, document: Document) -> list[dict[str, Any]]:
    """Where it went. Its form tells of its coding, so that is not shown to one who has to code it blind."""
    found = bates_of(access.matter, [document.number], _seen(access.supervises)).get(document.number, [])
    is_blind = bool(found) and document.number in blind_to(access.matter, access.user)
    rows = (each.volume.documents.get(number=document.number) for each in found)
    return [
        {
            "volume": each.volume,
            "begin": each.begin,
            "end": each.end,
            "form": None if is_blind else each.form,
            "replaced_as": None if is_blind else row.replaced_as or None,
        }
        for each, row in zip(found, rows, strict=True)
    ]


def panel(request: HttpRequest, access: Access, document: Document) -> str:
    if not (found := appearances(access, document)):
        return ""
    worded = [each | {part: FORMS.get(each[part]) for part in ("form", "replaced_as")} for each in found]
    return render_to_string("productions/panel.html", {"appearances": worded}, request)


def _seen(supervises: bool) -> Collection[str]:
    return WRITTEN if supervises else FINAL


def _produced(searcher: Searcher, typed: str) -> BitMap:
    """A volume or `*` for every final one, then perhaps a form, as in VOL001/redacted."""
    name, _, form = typed.casefold().partition("/")
    if form and form not in list(Form):
        raise ValueError(f"After the slash, write one of {', '.join(Form)}.")
    volumes = list(searcher.matter.volumes.filter(state__in=_seen(searcher.supervises)))
    if name in ("*", "yes"):
        meant = [volume for volume in volumes if volume.state == Volume.State.FINAL]
    elif not (meant := [volume for volume in volumes if volume.name.casefold() == name]):
        known = ", ".join(volume.name for volume in volumes[-12:]) or "none yet"
        raise ValueError(f"Give a volume's name, or * for all that are final. There are: {known}.")
    return BitMap().union(*(getattr(volume.outgoing, form or "disclosed") for volume in meant))


def _outstanding(matter: Matter, typed: str) -> BitMap:
    parts = outstanding(matter)
    if (name := typed.casefold()) not in ("yes", "*", *parts):
        raise ValueError(f"Write outstanding:yes, or one of {', '.join(parts)}.")
    return parts[name] if name in parts else BitMap().union(*parts.values())


def _in_set(matter: Matter, typed: str) -> AbstractBitMap:
    if re.fullmatch(r"[0-9a-f]{16,64}", typed):
        sets = DocumentSet.objects.filter(matter=matter, pk__startswith=typed)
        for digest in sets.values_list("pk", flat=True)[:1]:
            return stored_set(digest)
    raise ValueError("There is no such set. Follow a link from a check, such as a finding's.")
