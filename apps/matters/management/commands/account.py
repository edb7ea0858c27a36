from argparse import ArgumentParser
from typing import Any

from apps.matters import commands
from apps.matters.accounts import user_named
from apps.matters.signin.users import ACTIONS, act_on


class Command(commands.Command):
    help = "Unlock, sign out or deactivate a user, or reset their second factor."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")
        one = parser.add_mutually_exclusive_group(required=True)
        for action, (_, purpose, _) in ACTIONS.items():
            one.add_argument(f"--{action}", action="store_const", const=action, dest="action", help=purpose)

    def handle(self, *args: Any, **options: Any) -> None:
        self.stdout.write(act_on(user_named(options["name"]), options["action"], actor=None))
