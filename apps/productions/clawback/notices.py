"""Who was given each document of a clawback, and the list that goes to them. It holds nothing of the documents."""

import math
from collections import defaultdict
from collections.abc import Iterable
from datetime import date
from typing import NamedTuple
from zoneinfo import ZoneInfo

from django.http import HttpResponseBase
from pyroaring import BitMap

from apps.documents.spreadsheets import table_response
from apps.matters.errors import Conflict
from apps.matters.models import Matter, User
from apps.matters.writes import writing
from apps.productions.core.outgoing import Form
from apps.productions.guests.releases import releases_holding
from apps.productions.models import Clawback, Clawed, Volume
from apps.productions.volumes.records import bates_of

HEADING = ["Recipient", "Volume", "Bates begin", "Bates end", "Pages", "Date produced", "Went out as", "Replaced by"]
REPLACEMENTS = {
    Clawed.Treatment.WITHHOLD.value: "Slip sheets: withheld as privileged",
    Clawed.Treatment.REDACT.value: "Redacted pages",
    Clawed.Treatment.IMAGE.value: "Pages without the privileged attachment",
}
NOT_FINAL = "(downloaded before it was final)"


class Appearance(NamedTuple):
    recipient: str
    volume: str
    begin: str
    end: str
    pages: int | None
    date: date | None
    form: str
    has_left: bool = True
    is_replaced: bool = False


def appearances_of(clawback: Clawback, numbers: Iterable[int]) -> dict[int, list[Appearance]]:
    """In every volume and release begun before it was confirmed. A slip sheet for a withheld document is none."""
    matter, until = clawback.matter, clawback.confirmed_position or math.inf
    wanted, zone, found = BitMap(numbers), ZoneInfo(matter.time_zone), defaultdict(list)
    for number, spans in bates_of(matter, wanted, Volume.State.values).items():
        for span in (each for each in spans if each.form != Form.WITHHELD and each.volume.audit_position < until):
            volume, is_final = span.volume, span.volume.state == Volume.State.FINAL
            day = volume.produced_on or (volume.left_at.astimezone(zone).date() if volume.left_at else None)
            where = (volume.recipient or NOT_FINAL, volume.name, span.begin, span.end, span.pages, day, span.form.value)
            found[number].append(Appearance(*where, has_left=is_final or bool(volume.left_at), is_replaced=is_final))
    holding = releases_holding(matter, wanted)
    guests = _guests_ever(matter) if holding else {}
    for number, rows in holding.items():
        for row in (each for each in rows if each.release.audit_position < until):
            release, form = row.release, "redacted, to read online" if row.redacted else "to read online"
            day, name = release.created_at.astimezone(zone).date(), f"Release {release.number}: {release.name}"
            found[number].append(Appearance(guests[release.number], name, row.label, row.label, None, day, form))
    return dict(found)


def download_notice(clawback: Clawback, *, actor: User) -> HttpResponseBase:
    if not clawback.confirmed_at:
        raise Conflict(f"{clawback} is not confirmed.")
    treatments = dict(clawback.documents.filter(treatment__in=REPLACEMENTS).values_list("number", "treatment"))
    rows = [
        [*each[:7], REPLACEMENTS[treatments[number]] if each.is_replaced else "Nothing: it is withdrawn"]
        for number, found in appearances_of(clawback, treatments).items()
        for each in found
        if each.has_left
    ]
    with writing(clawback.matter, actor) as write:
        write.audit("clawback.notice_downloaded", clawback=clawback.number, rows=len(rows))
    return table_response(f"{clawback} notice", {"Notice": [HEADING, *sorted(rows, key=lambda row: row[:3])]}, "xlsx")


def _guests_ever(matter: Matter) -> dict[int, str]:
    """By release. One who has since been taken off it may still have read it."""
    usernames = defaultdict(set)
    for entry in matter.audit_entries.filter(event__in=["release.begun", "release.guests_changed"]):
        usernames[entry.details["release"]].update(entry.details["guests"])
    people = {user.username: str(user) for user in User.objects.filter(username__in=set().union(*usernames.values()))}
    return {release: "; ".join(sorted(people.get(n, n) for n in names)) for release, names in usernames.items()}
