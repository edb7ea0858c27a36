from argparse import ArgumentParser
from typing import Any, TextIO, cast

from apps.documents.exporting import FORMATS, export_documents
from apps.matters import commands
from apps.matters.matters import matter_named
from apps.matters.progress import terminal_progress


class Command(commands.Command):
    help = "Print a matter's documents, one a line, exceptions included."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("matter")
        parser.add_argument("--format", choices=list(FORMATS), default="jsonl", help="(default: %(default)s)")

    def handle(self, *args: Any, **options: Any) -> None:
        matter = matter_named(options["matter"])
        if hasattr(self.stdout, "reconfigure"):
            self.stdout.reconfigure(encoding="utf-8", newline="")  # Whatever the locale.
        with terminal_progress() as progress:
            export_documents(matter, cast(TextIO, self.stdout), format=options["format"], progress=progress)
        self.stdout.flush()
