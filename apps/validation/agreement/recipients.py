"""Whom documents are sent to, to be read again."""

from dataclasses import dataclass

from pyroaring import BitMap

from apps.matters.errors import Refusal
from apps.matters.models import Matter, User
from apps.modeling.models import Review
from apps.queues.side_queues import coded_by
from apps.validation.agreement.coders import Coder, full_name
from apps.validation.agreement.teams import members_of
from apps.validation.models import Team

ANYONE = "anyone"


@dataclass(frozen=True)
class Recipients:
    members: list[User]  # Empty for anyone.
    team: Team | None = None


def possible_recipients(matter: Matter) -> list[Coder]:
    return [
        *(Coder(f"team:{team.pk}", team.name, "Teams") for team in matter.teams.all()),
        *(Coder(f"reviewer:{user.pk}", full_name(user), "People") for user in members_of(matter)),
    ]


def recipients_named(matter: Matter, key: str) -> Recipients:
    if key == ANYONE:
        return Recipients([])
    if not (chosen := next((each for each in possible_recipients(matter) if each.key == key), None)):
        raise Refusal(f"{key[:40]!r} is not a team or a member of this matter.")
    if chosen.kind == "reviewer":
        return Recipients([User.objects.get(pk=chosen.pk)])
    team = matter.teams.get(pk=chosen.pk)
    if not (members := list(members_of(matter).filter(pk__in=team.members.all()))):
        raise Refusal(f"Everyone in {team} has left the matter.")
    return Recipients(members, team)


def new_to_someone(review: Review, numbers: BitMap, members: list[User]) -> BitMap:
    """Without the documents that every one of the members has coded, and that would therefore wait for ever."""
    known_to_all = BitMap(numbers)
    for member in members or members_of(review.matter):
        if not known_to_all:
            break
        known_to_all &= coded_by(review, member)
    return numbers - known_to_all
