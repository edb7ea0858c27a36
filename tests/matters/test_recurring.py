from datetime import timedelta

from django.utils import timezone

from apps.matters.models import Membership
from apps.matters.recurring import recurring


def test_a_recurring_query_finds_what_the_orm_finds(matter, reviewer, supervisor, django_assert_num_queries):
    def members(slug, users, since):
        found = Membership.objects.filter(matter__slug=slug, user__in=users, user__date_joined__gt=since)
        return found.select_related("matter").order_by("pk")

    whole = recurring(members)
    rows = recurring(lambda *terms: members(*terms).values_list("sees_all", "user__date_joined", "matter__uuid"))
    earlier, both = timezone.now() - timedelta(hours=1), [reviewer.pk, supervisor.pk]

    for users, count in [(both, 2), ({supervisor.pk}, 1), ([reviewer.pk], 1), ([reviewer.pk, 10**30], 1), ([], 0)]:
        assert len(whole(matter.slug, users, earlier)) == count
    assert whole("%s' OR ''='", both, earlier) == whole(matter.slug, both, timezone.now()) == []
    expected = members(matter.slug, both, earlier)
    assert rows(matter.slug, both, earlier) == [
        (each.sees_all, each.user.date_joined, matter.uuid) for each in expected
    ]
    with django_assert_num_queries(1):
        found = [(each, each.role, each.matter.uuid) for each in whole(matter.slug, both, earlier)]
    assert found == [(each, each.role, matter.uuid) for each in expected]
