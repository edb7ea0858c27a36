from io import StringIO

from django.core.management import call_command

from apps.matters.models import User


def adduser(*arguments):
    printed = StringIO()
    call_command("adduser", *arguments, stdout=printed)
    return printed.getvalue().strip()


def test_a_new_user_has_no_password_until_they_follow_the_link(matter, client):
    link = adduser("nia", "--matter", "acme")
    user = User.objects.get()
    assert (user.has_usable_password(), user.is_superuser, user.memberships.get().role) == (False, False, "reviewer")
    assert "Choose a password" in client.get(link).text


def test_a_link_for_a_lost_password_keeps_the_role(supervisor):
    adduser("SAM", "--matter", "acme")
    assert User.objects.get().memberships.get().role == "supervisor"
    adduser("sam", "--matter", "acme", "--role", "admin")
    assert supervisor.memberships.get().role == "admin"
