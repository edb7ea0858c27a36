from argparse import ArgumentParser
from typing import Any

from apps.matters import commands
from apps.matters.errors import Refusal
from apps.matters.matters import matter_named
from apps.matters.models import Matter
from apps.matters.progress import terminal_progress
from apps.workspace.keeping import operations
from apps.workspace.keeping.archiving import in_words
from apps.workspace.models import Operation


class Command(commands.Command):
    help = "Delete a matter for good, with its files. Run again, it finishes a deletion that was interrupted."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("matter")
        parser.add_argument("--confirm", default="", metavar="MATTER", help="its short name again")

    def handle(self, *args: Any, **options: Any) -> None:
        slug, operation = options["matter"], None
        if slug.isprintable() and not Matter.objects.filter(slug=slug).exists():
            operation = Operation.objects.filter(kind=Operation.Kind.DELETE, slug=slug).exclude(state="done").first()
        if operation is None:
            matter = matter_named(slug)
            if options["confirm"] != slug:
                raise Refusal(f"Nothing was deleted. To delete it for good, add --confirm {slug}")
            operation = operations.start_deletion(matter, confirmation=options["confirm"], actor=None, here=True)
        elif operation.can_be_retried:
            operations.retry_operation(operation)
        with terminal_progress() as progress:
            operations.run_operation(operation, progress)
        if operation.error:
            raise Refusal(operation.error)
        self.stdout.write(f"{slug} is deleted: {in_words(operation.result)}.")
