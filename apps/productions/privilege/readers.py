"""Who may do second-level privilege review, and noting the decisions of theirs that clear a hit."""

from collections.abc import Collection, Sequence

from django.db.models import QuerySet

from apps.coding.models import Coding, Decision, Level
from apps.matters.errors import Refusal
from apps.matters.models import Matter, Role, User
from apps.matters.writes import Write, writing
from apps.productions.models import Clearance, PrivilegeReader
from apps.productions.privilege.claims import privilege_fields


def may_review_privilege(matter: Matter, user: User) -> bool:
    if user.is_superuser:
        return True
    role = matter.memberships.filter(user=user).values_list("role", flat=True).first()
    if role == Role.REVIEWER:
        return matter.privilege_readers.filter(user=user).exists()
    return role in (Role.SUPERVISOR, Role.ADMIN)


def reviewers_of(matter: Matter) -> QuerySet[User]:
    return User.objects.filter(memberships__matter=matter, memberships__role=Role.REVIEWER).order_by("username")


def readers_of(matter: Matter) -> list[str]:
    return sorted(matter.privilege_readers.values_list("user__username", flat=True))


def set_readers(matter: Matter, usernames: Collection[str], *, actor: User | None) -> None:
    """What someone cleared while they were allowed to stays cleared."""
    with writing(matter, actor) as write:
        known = {user.username.casefold(): user for user in reviewers_of(matter)}
        if strangers := [name for name in usernames if name.casefold() not in known]:
            raise Refusal(f"{strangers[0]!r} is not a reviewer in this matter. Supervisors need not be named.")
        users = {known[name.casefold()] for name in usernames}
        dropped = matter.privilege_readers.exclude(user__in=users)
        matter.privilege_leases.filter(holder__in=dropped.values("user")).delete()
        matter.privilege_readers.all().delete()
        PrivilegeReader.objects.bulk_create(PrivilegeReader(matter=matter, user=user) for user in users)
        write.audit("privilege.readers_set", readers=sorted(user.username for user in users))


def forget_reader(write: Write, user: User) -> None:
    write.matter.privilege_readers.filter(user=user).delete()
    write.matter.privilege_leases.filter(holder=user).delete()


def note_clearances(write: Write, codings: Sequence[Coding]) -> None:
    """In whichever queue they were made, and in their own transaction."""
    made = [
        decision
        for coding in codings
        if (decision := coding.decision) and decision.position == coding.changed and decision.value is not None
        if decision.level >= Level.SECOND and decision.how == Decision.How.READ
    ]
    if made and write.actor and may_review_privilege(write.matter, write.actor):
        deciding = {field.pk for field in privilege_fields(write.matter).deciding}
        Clearance.objects.bulk_create(
            Clearance(matter=write.matter, position=decision.position, audit=write.counters.audit)
            for decision in made
            if decision.field_id in deciding
        )
