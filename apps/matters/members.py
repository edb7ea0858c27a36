"""Who belongs to a matter, and in which role."""

from apps.matters.errors import Refusal
from apps.matters.models import Matter, Membership, Role, User
from apps.matters.signals import member_removed
from apps.matters.writes import Write, writing


def set_role(matter: Matter, user: User, role: Role, *, actor: User | None) -> Membership:
    with writing(matter, actor) as write:
        if role != Role.ADMIN:
            _end_administration(write, user)
        leaves_staff = role == Role.GUEST and matter.staff.filter(user=user).exists()
        membership, joined = Membership.objects.update_or_create(matter=matter, user=user, defaults={"role": role})
        write.audit("member.joined" if joined else "member.role_changed", user=user.username, role=role)
        if leaves_staff:
            member_removed.send(Matter, write=write, user=user)
    return membership


def remove_member(matter: Matter, user: User, *, actor: User) -> None:
    with writing(matter, actor) as write:
        _end_administration(write, user)
        matter.memberships.filter(user=user).delete()
        write.audit("member.removed", user=user.username)
        member_removed.send(Matter, write=write, user=user)


def _end_administration(write: Write, user: User) -> None:
    if user.is_superuser:
        return
    if user == write.actor and list(write.matter.memberships.filter(role=Role.ADMIN).values_list("user")) == [
        (user.pk,)
    ]:
        raise Refusal("You are this matter's only admin. Make someone else an admin first.")
    # Otherwise an admin could keep a link of their own and come back through it.
    write.matter.invitations.filter(created_by=user).delete()
