from argparse import ArgumentParser
from typing import Any

from django.db import transaction

from apps.matters import commands
from apps.matters.accounts import change_details, make_site_admin, require_active, user_named
from apps.matters.errors import Refusal
from apps.matters.invitations import password_link, site_address
from apps.matters.matters import matter_named
from apps.matters.members import set_role
from apps.matters.models import Role


class Command(commands.Command):
    help = "Make a user, if new, and print a one-time link that sets their password."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")
        parser.add_argument("--email", help="for password resets and OpenID Connect")
        parser.add_argument("--matter", help="add the user to this matter")
        parser.add_argument("--role", choices=Role.values, help="their role in it (default for a new member: reviewer)")
        parser.add_argument("--site-admin", action="store_true", help="let them create matters and administer all")

    def handle(self, *args: Any, **options: Any) -> None:
        if options["role"] and not options["matter"]:
            raise Refusal("A role is held in a matter: add --matter, or use --site-admin.")
        matter = matter_named(options["matter"]) if options["matter"] else None
        with transaction.atomic():
            user = user_named(options["name"], create=True)
            require_active(user)
            if options["email"] is not None:
                change_details(user, name=user.name, email=options["email"].strip(), actor=None)
            if options["site_admin"]:
                make_site_admin(user)
        if matter and (options["role"] or not matter.memberships.filter(user=user).exists()):
            set_role(matter, user, Role(options["role"] or Role.REVIEWER), actor=None)
        self.stdout.write(site_address() + password_link(user))
