"""Issuing Bates numbers: a whole range at a time, under the matter's lock, and never twice."""

from django.db import IntegrityError

from apps.matters.errors import Conflict, Refusal
from apps.matters.models import Matter
from apps.matters.writes import Write, writing
from apps.productions.core.bates import MOST_PADDING, PADDING, bates, could_be_confused, is_prefix, series_of
from apps.productions.models import BatesRange, Volume


def numbering_for(matter: Matter, prefix: str, padding: int | None, start: int | None) -> tuple[str, int]:
    """The prefix and padding of a new volume. It follows the spelling and, unless told, the padding of its series."""
    if not is_prefix(prefix):
        raise Refusal(
            "A Bates prefix has up to 40 letters, digits, hyphens, underscores, full stops and single spaces, "
            "and begins with a letter or digit."
        )
    if padding is not None and not 1 <= padding <= MOST_PADDING:
        raise Refusal(f"Bates numbers are padded to between 1 and {MOST_PADDING} digits.")
    series, usual = series_of(prefix), PADDING
    for volume in matter.volumes.exclude(state=Volume.State.DISCARDED, reserved=None):
        if could_be_confused(series, series_of(volume.prefix)):
            raise Refusal(
                f"The prefixes {prefix} and {volume.prefix} (of {volume}) could give the same number. "
                f"Use {prefix}- or {volume.prefix}."
            )
        if series_of(volume.prefix) == series:
            prefix, usual = volume.prefix, volume.padding
    padding = padding or usual
    _next_range(matter, prefix, padding, start, 1)
    return prefix, padding


def next_number(matter: Matter, prefix: str) -> int:
    return _last_issued(matter, prefix) + 1


def reserve_numbers(volume: Volume, pages: int) -> int:
    """Returns the first. Asked again, as after a crash, it gives the same."""
    with writing(volume.matter, None) as write:
        volume.refresh_from_db()
        if volume.state != Volume.State.BUILDING:
            raise Conflict(f"{volume} was discarded.")
        if volume.first is None:
            taken = _next_range(write.matter, volume.prefix, volume.padding, volume.start, pages)
            taken.volume = volume
            try:
                taken.save()
            except IntegrityError as error:
                raise Conflict("Another volume has just taken those Bates numbers. Try again.") from error
            volume.first, volume.pages = taken.first, pages
            volume.save(update_fields=["first", "pages"])
            write.audit("volume.numbered", volume=volume.name, bates=volume.bates_range, pages=pages)
        elif volume.pages != pages:
            raise Conflict(f"{volume} no longer has the {volume.pages:,} pages that were numbered. Discard it.")
        return volume.first


def return_numbers(write: Write, series: str) -> None:
    """Those of discarded volumes that nobody can have seen, from the end of the series. The others stay void."""
    for taken in write.matter.bates_ranges.filter(series=series).select_related("volume").order_by("-first"):
        volume = taken.volume
        if volume.state != Volume.State.DISCARDED or volume.left_at:
            break
        write.audit("volume.numbers-returned", volume=volume.name, bates=volume.bates_range)
        taken.delete()
        Volume.objects.filter(pk=volume.pk).update(first=None, pages=0)


def _next_range(matter: Matter, prefix: str, padding: int, start: int | None, pages: int) -> BatesRange:
    after = _last_issued(matter, prefix)
    first = after + 1 if start is None else start
    if first < 1:
        raise Refusal("Bates numbers start at 1 or above.")
    if first <= after:
        raise Conflict(
            f"Numbers up to {bates(prefix, padding, after)} are taken. Start after that, or give no start to go on."
        )
    if len(str(last := first + pages - 1)) > padding:
        raise Refusal(f"The number {last} does not fit in {padding} digits. Choose a wider padding.")
    return BatesRange(matter=matter, series=series_of(prefix), after=after, first=first, last=last)


def _last_issued(matter: Matter, prefix: str) -> int:
    latest = matter.bates_ranges.filter(series=series_of(prefix)).last()
    return latest.last if latest else 0
