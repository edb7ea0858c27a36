"""Assigning a review to some reviewers only. Supervisors can open every review."""

from collections.abc import Collection

from django.db.models import QuerySet

from apps.matters.errors import Refusal
from apps.matters.models import Role, User
from apps.matters.writes import Write, writing
from apps.modeling.models import Review
from apps.queues.leases import ASKED, CLOSED, LEASED
from apps.queues.models import Assignment


def assign_review(review: Review, usernames: Collection[str] | None, *, actor: User | None) -> None:
    """None opens it to every reviewer. What those who are left out hold in it returns to the pool."""
    with writing(review.matter, actor) as write:
        known = {user.username.casefold(): user for user in staff_of(review)}
        if strangers := [name for name in usernames or () if name.casefold() not in known]:
            raise Refusal(f"{strangers[0][:150]!r} does not work in this matter.")
        review.assigned_only = usernames is not None
        review.save(update_fields=["assigned_only"])
        review.assignees.set({known[name.casefold()] for name in usernames or ()})
        held = Assignment.objects.filter(field=review.field_id, review=review, state__in=[LEASED, ASKED])
        freed = held.filter(holder__in=left_out(review)).update(state=CLOSED)
        write.audit("review.assigned", review=review.pk, members=assignees_of(review), leases_freed=freed)


def assignees_of(review: Review) -> list[str] | None:
    return sorted(review.assignees.values_list("username", flat=True)) if review.assigned_only else None


def staff_of(review: Review) -> QuerySet[User]:
    return User.objects.filter(pk__in=review.matter.staff.values("user")).order_by("username")


def left_out(review: Review) -> QuerySet[User]:
    """The reviewers to whom it is closed."""
    if not review.assigned_only:
        return User.objects.none()
    reviewers = review.matter.memberships.filter(role=Role.REVIEWER).values("user")
    return User.objects.filter(pk__in=reviewers, is_superuser=False).exclude(pk__in=review.assignees.all())


def refuse_if_left_out(review: Review, people: Collection[User]) -> None:
    """Work that is sent to them would wait for ever."""
    if person := left_out(review).filter(pk__in=[each.pk for each in people]).first():
        raise Refusal(f"{review} is not assigned to {person}. Add them on its Reviewers tab first.")


def forget_assignee(write: Write, user: User) -> None:
    Review.assignees.through.objects.filter(review__matter=write.matter, user=user).delete()
