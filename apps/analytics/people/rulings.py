"""Merging and splitting correspondents."""

from collections.abc import Sequence

from apps.analytics.models import IdentityRuling
from apps.analytics.people.directory import Person, required_directory
from apps.matters.errors import Refusal
from apps.matters.models import Matter, User
from apps.matters.progress import silent
from apps.matters.writes import Write, writing
from apps.search.saved.for_reviews import follow_loads

MOST_ADDRESSES = 200


def merge_people(matter: Matter, addresses: Sequence[str], *, actor: User) -> Person:
    """Each person is named by one address, or by a name that only they have."""
    _check_size(addresses)
    directory = required_directory(matter)
    people = {directory.meant(typed) for typed in addresses}
    if len(people) < 2:
        raise Refusal(
            "A merge needs two people, and these are one already." if addresses[1:] else "Choose whom to merge."
        )
    named = sorted(person.address for person in people)
    with writing(matter, actor) as write:
        _record(write, IdentityRuling.Action.MERGE, named)
    follow_loads(matter, silent)
    return required_directory(matter).meant(named[0])


def split_person(matter: Matter, addresses: Sequence[str], *, actor: User) -> Person:
    """These addresses of one person become, together, another."""
    _check_size(addresses)
    directory, handles = required_directory(matter), set()
    for typed in addresses:
        if (handle := directory.handle_meant(typed)) is None:
            raise Refusal(f"No correspondent has the address {typed!r}.")
        handles.add(handle)
    people = {int(directory.people[handle]) for handle in handles}
    if len(people) != 1:
        raise Refusal("Choose the addresses to split off. They must be one person's.")
    if len(handles) == len(directory.handles_of(people.pop())):
        raise Refusal("Those are all of this person's addresses. Leave at least one.")
    named = sorted(directory.identities.handles[handle] for handle in handles)
    with writing(matter, actor) as write:
        _record(write, IdentityRuling.Action.SPLIT, named)
    follow_loads(matter, silent)
    return required_directory(matter).meant(named[0])


def rulings_on(matter: Matter, addresses: Sequence[str]) -> list[IdentityRuling]:
    rulings = IdentityRuling.objects.filter(matter=matter).select_related("actor").order_by("-pk")
    return [ruling for ruling in rulings if not set(ruling.addresses).isdisjoint(addresses)]


def _check_size(addresses: Sequence[str]) -> None:
    if len(addresses) > MOST_ADDRESSES:
        raise Refusal(f"A ruling may name up to {MOST_ADDRESSES} addresses.")


def _record(write: Write, action: IdentityRuling.Action, addresses: list[str]) -> None:
    ruling = IdentityRuling.objects.create(matter=write.matter, action=action, addresses=addresses, actor=write.actor)
    event = "merged" if action == IdentityRuling.Action.MERGE else "split"
    write.audit(f"correspondents.{event}", ruling=ruling.pk, addresses=addresses)
