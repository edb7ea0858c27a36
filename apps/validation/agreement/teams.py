"""Teams of a matter's members."""

from collections.abc import Sequence

from django.db.models import QuerySet
from django.db.models.functions import Lower

from apps.matters.errors import Conflict, Refusal
from apps.matters.models import Matter, User
from apps.matters.writes import writing
from apps.validation.models import Recheck, Team


def members_of(matter: Matter) -> QuerySet[User]:
    return User.objects.filter(pk__in=matter.staff.values("user")).order_by(Lower("username"))


def eligible(matter: Matter, team: Team | None) -> QuerySet[User]:
    """Someone who has left the matter may stay in their team, so that its past work is still whole."""
    return (members_of(matter) | User.objects.filter(pk__in=team.members.all() if team else [])).distinct()


def people_named(people: QuerySet[User], usernames: Sequence[str]) -> list[User]:
    known = {user.username.casefold(): user for user in people}
    if unknown := [name for name in usernames if name.casefold() not in known]:
        raise Refusal(f"{unknown[0]!r} is not a member of this matter.")
    return list({known[name.casefold()] for name in usernames})


def save_team(matter: Matter, team: Team | None, *, name: str, members: Sequence[str], actor: User) -> Team:
    """Makes a team, or changes one. The queues that it has been sent follow its members."""
    with writing(matter, actor) as write:
        if not (people := people_named(eligible(matter, team), members)):
            raise Refusal("A team needs at least one member.")
        if any(other != team and other.name.casefold() == name.casefold() for other in matter.teams.all()):
            raise Conflict(f"There is a team named {name!r} already.")
        team = team or Team(matter=matter)
        team.name = name
        team.save()
        team.members.set(people)
        for recheck in team.rechecks.filter(queue__closed_at=None).select_related("queue").defer("queue__drawn"):
            recheck.queue.members.set(people)
        write.audit("team.saved", team=team.pk, name=name, members=sorted(user.username for user in people))
    return team


def delete_team(team: Team, *, actor: User) -> None:
    with writing(team.matter, actor) as write:
        if Recheck.objects.filter(of=f"team:{team.pk}").exists():
            raise Conflict(f"A second review was drawn from the work of {team}, so the team stays on record.")
        write.audit("team.deleted", team=team.pk, name=team.name)
        team.delete()
