from argparse import ArgumentParser
from typing import Any

from apps.matters import commands
from apps.matters.accounts import TOKEN_DAYS, issue_token, revoke_tokens, user_named


class Command(commands.Command):
    help = "Print a new API token for a user, or list or revoke theirs."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name")
        parser.add_argument("--label", default="", help="what the new token is for")
        parser.add_argument("--days", type=int, default=TOKEN_DAYS, help="until it expires (default: %(default)s)")
        instead = parser.add_mutually_exclusive_group()
        instead.add_argument("--list", action="store_true", help="print each token's id, expiry, last use and label")
        instead.add_argument("--revoke", metavar="ID", help="revoke this token, or `all`")

    def handle(self, *args: Any, **options: Any) -> None:
        user = user_named(options["name"])
        if options["list"]:
            for token in user.tokens.order_by("pk"):
                used = f"{token.last_used_at:%Y-%m-%d %H:%M}" if token.last_used_at else "never"
                self.stdout.write(f"{token.pk}\t{token.expires_at:%Y-%m-%d}\t{used}\t{token.name}")
        elif options["revoke"] is not None:
            self.stdout.write(f"Revoked {revoke_tokens(user, options['revoke'])}.")
        else:
            self.stdout.write(issue_token(user, name=options["label"], days=options["days"]))
