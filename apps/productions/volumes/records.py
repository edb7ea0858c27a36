"""What has been produced, and under which numbers."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from pyroaring import BitMap

from apps.documents.bulk import rows_having
from apps.matters.models import Matter
from apps.productions.core.outgoing import Form, Outgoing
from apps.productions.models import Produced, Volume

FINAL = (Volume.State.FINAL,)
WRITTEN = (Volume.State.STAGED, Volume.State.FINAL)
STANDING = (Volume.State.BUILDING, *WRITTEN)


class Bates(NamedTuple):
    """One appearance of a document. `form` is as it first went out."""

    volume: Volume
    form: Form
    first: int
    pages: int

    @property
    def begin(self) -> str:
        return self.volume.bates(self.first)

    @property
    def end(self) -> str:
        return self.volume.bates(self.first + self.pages - 1)

    def __str__(self) -> str:
        return self.begin if self.pages == 1 else f"{self.begin} to {self.end}"


def produced(matter: Matter, states: Collection[str] = FINAL) -> BitMap:
    """The documents of which anything went out in a final volume. A slip sheet for a withheld one does not count."""
    return BitMap().union(*(volume.outgoing.disclosed for volume in matter.volumes.filter(state__in=states)))


def standing_forms(matter: Matter, states: Collection[str] = FINAL, *, besides: Volume | None = None) -> Outgoing:
    """The most that the other side has, and may keep, of each document: replacements count in place of originals."""
    return standing_in([volume for volume in matter.volumes.filter(state__in=states) if volume != besides])


def standing_in(volumes: Collection[Volume]) -> Outgoing:
    forms: dict[str, BitMap] = {form: BitMap() for form in Form}
    replaced: dict[int, BitMap] = defaultdict(BitMap)
    replacements = Produced.objects.filter(volume__in=volumes).exclude(replaced_as="")
    for key, number, form in replacements.values_list("volume", "number", "replaced_as"):
        replaced[key].add(number)
        forms[form].add(number)
    for volume in volumes:
        outgoing = volume.outgoing
        for form, numbers in forms.items():
            numbers |= getattr(outgoing, form) - replaced[volume.pk]
    images, native, redacted, withheld = forms.values()
    return Outgoing(images - native, native, redacted - images - native, withheld - images - native - redacted)


def bates_of(matter: Matter, numbers: Iterable[int], states: Collection[str] = FINAL) -> dict[int, list[Bates]]:
    """Each appearance of those that have any, slip sheets too, the earliest first."""
    volumes = {volume.pk: volume for volume in matter.volumes.filter(state__in=states)}
    rows = Produced.objects.filter(volume__in=list(volumes))
    found = defaultdict(list)
    for number, key, form, *span in sorted(
        rows_having(rows, "number", list(numbers), "volume", "form", "first", "pages")
    ):
        found[number].append(Bates(volumes[key], Form(form), *span))
    return dict(found)
