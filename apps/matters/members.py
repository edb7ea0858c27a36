"""Who belongs to a matter, and in which role."""

from typing import Any

from django.db.models import QuerySet

from apps.matters.errors import Refusal
from apps.matters.models import Matter, Membership, Role, User
from apps.matters.signals import member_removed
from apps.matters.writes import Write, writing


def set_role(matter: Matter, user: User, role: Role, *, actor: User | None) -> Membership:
    with writing(matter, actor) as write:
        if role != Role.ADMIN:
            _end_administration(write, user)
        leaves_staff = role == Role.GUEST and matter.staff.filter(user=user).exists()
        terms: dict[str, Any] = {"role": role} | (
            {} if role == Role.REVIEWER else {"sees_all": False, "downloads": False}
        )
        membership, joined = Membership.objects.update_or_create(matter=matter, user=user, defaults=terms)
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


def allow_reviewer(membership: Membership, *, actor: User | None, **allowed: bool) -> None:
    """Sets `sees_all`, `downloads` or both for one reviewer."""
    with writing(membership.matter, actor) as write:
        if not write.matter.memberships.filter(pk=membership.pk, role=Role.REVIEWER).update(**allowed):
            raise Refusal(f"{membership.user} is not a reviewer.")
        membership.refresh_from_db(fields=["sees_all", "downloads"])
        now = {"sees_all": membership.sees_all, "downloads": membership.downloads}
        write.audit("member.access_changed", user=membership.user.username, **now)


def reviewer_memberships(matter: Matter) -> QuerySet[Membership]:
    return matter.memberships.filter(role=Role.REVIEWER).select_related("user").order_by("pk")


def allow_reviewers(
    matter: Matter, *, sees_all: bool | None = None, downloads: bool | None = None, actor: User | None
) -> None:
    """For all the matter's reviewers, later ones too. What a person has been allowed by name stays."""
    columns = ["reviewers_see_all", "reviewers_download"]
    with writing(matter, actor) as write:
        matter.refresh_from_db(fields=columns)
        matter.reviewers_see_all = matter.reviewers_see_all if sees_all is None else sees_all
        matter.reviewers_download = matter.reviewers_download if downloads is None else downloads
        matter.save(update_fields=columns)
        write.audit("reviewers.access_changed", sees_all=matter.reviewers_see_all, downloads=matter.reviewers_download)


def _end_administration(write: Write, user: User) -> None:
    if user.is_superuser:
        return
    if user == write.actor and list(write.matter.memberships.filter(role=Role.ADMIN).values_list("user")) == [
        (user.pk,)
    ]:
        raise Refusal("You are this matter's only admin. Make someone else an admin first.")
    # Otherwise an admin could keep a link of their own and come back through it.
    write.matter.invitations.filter(created_by=user).delete()
