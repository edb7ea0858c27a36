"""Who an archive's people are on this site. A name alone proves nothing, so it never gives an account access."""

from collections.abc import Collection, Mapping, Sequence
from itertools import chain, count
from typing import Any, NamedTuple
from uuid import UUID

from django.contrib.auth.hashers import make_password
from django.core.exceptions import ValidationError

from apps.matters.errors import Refusal
from apps.matters.models import User
from apps.workspace.keeping.tables import Database, fetch

Person = dict[str, Any]

TRAVELS = ("id", "uuid", "username", "name", "is_active")  # No address: a reset or a provider would sign in by it.
KNOWN, MATCHED, NEW, APART = "known", "matched", "new", "apart"
MEANINGS = {
    KNOWN: "is the same account",
    MATCHED: "was matched to this account",
    NEW: "is a new account, which cannot sign in yet",
    APART: "is a new account, which cannot sign in yet; the name is someone else's here",
}


class Placed(NamedTuple):
    key: int  # In the archive.
    name: str
    account: User  # Not saved, if it is new.
    how: str


def people_in(database: Database, keys: Collection[int]) -> list[Person]:
    found = (dict(zip(TRAVELS, row, strict=True)) for row in fetch(database, User.objects.values_list(*TRAVELS)))
    people = [person | {"uuid": str(UUID(str(person["uuid"])))} for person in found if person["id"] in keys]
    return sorted(people, key=lambda person: person["id"])


def read_matches(typed: Sequence[str]) -> dict[str, str]:
    """From `ann`, or `ann=ann.lee`: the archive's name, then this site's."""
    pairs = (each.partition("=") for each in typed)
    return {theirs.strip().lower(): (ours or theirs).strip() for theirs, _, ours in pairs}


def place_people(people: Sequence[Person], matches: Mapping[str, str], slug: str) -> list[Placed]:
    """Changes nothing."""
    if unknown := set(matches) - {person["username"].lower() for person in people}:
        raise Refusal(f"The archive has nobody named {min(unknown)[:150]!r}.")
    accounts = list(User.objects.all())
    by_uuid, by_name = {each.uuid: each for each in accounts}, {each.username.lower(): each for each in accounts}
    taken, placed = {*by_name, *(person["username"].lower() for person in people)}, list[Placed]()
    for person in people:
        name, uuid = person["username"], UUID(person["uuid"])
        if (wanted := matches.get(name.lower())) is not None:
            if wanted.lower() not in by_name:
                raise Refusal(f"This site has no account named {wanted[:150]!r}.")
            account, how = by_name[wanted.lower()], MATCHED
        elif uuid in by_uuid:
            account, how = by_uuid[uuid], KNOWN
        else:
            how = APART if name.lower() in by_name else NEW
            account = _newcomer(person, name if how == NEW else _free_name(name, slug, taken))
            taken.add(account.username.lower())
        if twin := next((each for each in placed if each.account.uuid == account.uuid), None):
            raise Refusal(f"{twin.name} and {name} cannot both be {account.username}: their work must stay apart.")
        placed.append(Placed(person["id"], name, account, how))
    return placed


def described(placed: Sequence[Placed]) -> list[dict[str, str]]:
    return [{"name": each.name, "account": each.account.username, "how": each.how} for each in placed]


def sentence(person: Mapping[str, str]) -> str:
    renamed = f" (in the archive, {person['name']})" if person["name"] != person["account"] else ""
    return f"{person['account']}{renamed} {MEANINGS[person['how']]}."


def _free_name(name: str, slug: str, taken: Collection[str]) -> str:
    stem = f"{name[:75]}.{slug}"
    return next(each for each in chain([stem], (f"{stem}{n}" for n in count(2))) if each.lower() not in taken)


def _newcomer(person: Person, username: str) -> User:
    user = User(username=username, name=person["name"], is_active=person["is_active"], uuid=UUID(person["uuid"]))
    user.password = make_password(None)
    try:
        user.clean_fields()
    except ValidationError as error:
        raise Refusal(f"The archive's account {username[:150]!r} cannot be made: {error.messages[0]}") from error
    return user
