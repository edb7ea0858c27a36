from argparse import ArgumentParser
from typing import Any

from apps.matters import commands
from apps.matters.accounts import issue_token, user_named


class Command(commands.Command):
    help = "Print a new API token for a user."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")

    def handle(self, *args: Any, **options: Any) -> None:
        self.stdout.write(issue_token(user_named(options["name"])))
