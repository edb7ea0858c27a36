"""Creating and changing matters."""

import re
import zoneinfo

from django.db import IntegrityError, transaction
from django.utils.text import slugify

from apps.matters.errors import Conflict, Refusal
from apps.matters.models import Counters, Matter, User
from apps.matters.signals import matter_created
from apps.matters.writes import writing


def create_matter(
    *, name: str, slug: str = "", time_zone: str = "UTC", synthetic: bool = False, actor: User | None = None
) -> Matter:
    slug = slug or slugify(name)[:64].strip("-")
    check_slug(slug, name)
    check_time_zone(time_zone)
    try:
        with transaction.atomic():
            matter = Matter.objects.create(slug=slug, name=name, time_zone=time_zone, synthetic=synthetic)
            Counters.objects.create(matter=matter)
            with writing(matter, actor) as write:
                write.audit("matter.created", name=name, slug=slug, time_zone=time_zone)
                matter_created.send(Matter, write=write)
    except IntegrityError as error:
        raise Conflict(f"A matter with the short name {slug!r} exists already.") from error
    return matter


def matter_named(slug: str, *, create: bool = False) -> Matter:
    """For commands, whose user has the data folder and so every matter."""
    matter = Matter.objects.filter(slug=slug).first() if slug.isprintable() else None
    if matter is not None:
        return matter
    if not create:
        raise Refusal(f"There is no matter named {slug!r}.")
    try:
        return create_matter(name=slug, slug=slug)
    except Conflict:
        return matter_named(slug)


def change_matter(matter: Matter, *, name: str, time_zone: str, actor: User) -> None:
    check_time_zone(time_zone)
    with writing(matter, actor) as write:
        matter.name, matter.time_zone = name, time_zone
        matter.save(update_fields=["name", "time_zone"])
        write.audit("matter.changed", name=name, time_zone=time_zone)


def check_slug(slug: str, name: str = "") -> None:
    if not re.fullmatch(r"[-\w]{1,64}", slug, re.ASCII):
        raise Refusal(f"{slug or name!r} cannot be a matter's short name: use up to 64 letters, digits and hyphens.")


def check_time_zone(name: str) -> None:
    try:
        zoneinfo.ZoneInfo(name)
    except (zoneinfo.ZoneInfoNotFoundError, ValueError, OSError) as error:
        raise Refusal(f"{name!r} is not a time zone; write one like America/New_York.") from error
