"""What a guest may be shown of a release at this moment. Every page and route of theirs goes through a `Shelf`."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from threading import Lock
from uuid import UUID

from django.db.models import QuerySet
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404
from pyroaring import BitMap

from apps.coding.blindness import blind_to
from apps.documents.bulk import rows_having
from apps.documents.core.disk import is_intact
from apps.documents.numbers import numbers_for_review
from apps.documents.pages import drawn_page
from apps.documents.sets import stored_set
from apps.matters.access import Access
from apps.matters.models import Matter
from apps.matters.readings import record
from apps.productions.checks.barred import barred
from apps.productions.checks.carriers import find_carriers
from apps.productions.checks.kin import Kin
from apps.productions.guests.sieves import sieve_for
from apps.productions.models import Markup, Release, Released
from apps.productions.privilege.claims import claims_in
from apps.productions.redaction.state import awaiting_redaction, redacted, versions_of

CODINGS = {"relevant": True, "not-relevant": False}


def releases_open_to(access: Access) -> QuerySet[Release]:
    """A supervisor can look at each as its guests do. A reviewer has no business here."""
    if not (access.is_guest or access.supervises):
        raise Http404
    releases = access.matter.releases.filter(state=Release.State.OPEN).select_related("review__field")
    return releases.filter(guests=access.user) if access.is_guest else releases


def access_shelf(access: Access, number: int) -> "Shelf":
    return Shelf(access, get_object_or_404(releases_open_to(access), number=number))


def hidden_now(release: Release) -> BitMap:
    """The numbers of those that could not be released today. It is worked out for each request, and never stored."""
    if not (release.whole_id and release.redacted_id and release.claimed_id):
        return BitMap()
    matter, whole, marked = release.matter, stored_set(release.whole_id), stored_set(release.redacted_id)
    claims, forbidden, every = claims_in(matter), barred(matter), BitMap(whole | marked)
    versions = versions_of(matter, marked)
    hidden = claims.withhold | forbidden | (every - numbers_for_review(matter))
    hidden |= (claims.redact | redacted(matter)) & whole
    hidden.update(number for number in marked if not 0 < versions.get(number, 0) <= release.audit_position)
    boxed = Markup.objects.filter(matter=matter, privileged=True, version__gt=release.audit_position)
    since = wholly_secret(matter) - stored_set(release.claimed_id) | BitMap(boxed.values_list("number", flat=True))
    return (hidden | _carrying(release, since, every)) & every


def wholly_secret(matter: Matter) -> BitMap:
    """Until a document that is coded Redact is finished, any of its words may be the privileged ones."""
    claims = claims_in(matter)
    return claims.withhold | barred(matter) | awaiting_redaction(matter, claims.redact)


@dataclass
class Shelf:
    access: Access
    release: Release

    @cached_property
    def standing(self) -> BitMap:
        """The places that guests can see."""
        rows = self.release.documents.filter(withdrawn_at=None)
        return BitMap(rows.values_list("place", flat=True)) - self._places_of(hidden_now(self.release))

    @cached_property
    def places(self) -> BitMap:
        """Those that this person can: a supervisor may have some to code blind."""
        if self.access.is_guest:
            return self.standing
        return self.standing - self._places_of(blind_to(self.access.matter, self.access.user))

    def coded(self, coding: str) -> BitMap:
        """`coding` is a key of CODINGS, or anything else for all."""
        if coding not in CODINGS:
            return self.places
        rows = self.release.documents.filter(relevant=CODINGS[coding])
        return self.places & BitMap(rows.values_list("place", flat=True))

    def row(self, place: int) -> Released:
        if place >= 1 << 32 or place not in self.places:
            raise Http404
        return self.release.documents.get(place=place)

    def listed(self, places: Iterable[int]) -> list[Released]:
        """Their headings are content too, so that is audited."""
        shown = list(BitMap(places) & self.places)
        self._audit("release.listed", places=shown)
        return list(self.release.documents.filter(place__in=shown).defer("text").order_by("place"))

    def read(self, place: int) -> Released:
        row = self.row(place)
        self._audit("release.viewed", place=place, number=row.number)
        return row

    def page(self, place: int, page: int) -> HttpResponse:
        """A picture, and never the PDF itself."""
        row = self.row(place)
        if not 0 < page <= row.pages or not is_intact(row.path, row.sha256):
            raise Http404
        self._audit("release.viewed", place=place, number=row.number, page=page)
        with row.path.open("rb") as file:
            return drawn_page(file, page - 1, f"Page {page} of {row.label}")

    def _places_of(self, numbers: BitMap) -> BitMap:
        return BitMap(place for _, place in rows_having(self.release.documents.all(), "number", list(numbers), "place"))

    def _audit(self, event: str, **details: object) -> None:
        record(self.access.matter, self.access.user, event, release=self.release.number, **details)


@dataclass
class _Compared:
    sources: BitMap = field(default_factory=BitMap)
    carriers: BitMap = field(default_factory=BitMap)
    lock: Lock = field(default_factory=Lock)


@lru_cache(maxsize=32)
def _compared(release: UUID) -> _Compared:
    return _Compared()


def _carrying(release: Release, sources: BitMap, every: BitMap) -> BitMap:
    """Those with the text of what was claimed after the check. A process compares each source once."""
    known = _compared(release.uuid)
    with known.lock:
        if not known.sources <= sources:  # A claim was dropped.
            known.sources, known.carriers = BitMap(), BitMap()
        if new := sources - known.sources:
            found = find_carriers(release.matter, new, every, sieve=sieve_for(release, every))
            known.carriers.update(found.duplicates, found.passages)
            # A parent's text is its own, but its pages may show what it holds.
            parents = rows_having(release.documents.exclude(pages=0), "number", Kin(release.matter, new).above(new))
            known.carriers.update(number for (number,) in parents)
            known.sources |= new
        return known.carriers.copy()
