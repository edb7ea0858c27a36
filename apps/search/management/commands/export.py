from argparse import ArgumentParser
from typing import Any, TextIO, cast

from apps.documents.exporting import FORMATS, Selection, export_documents
from apps.matters import commands
from apps.matters.matters import matter_named
from apps.matters.progress import terminal_progress
from apps.search.searching import Searcher


class Command(commands.Command):
    help = "Print a matter's documents, one a line, exceptions included."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("matter")
        parser.add_argument("--format", choices=list(FORMATS), default="jsonl", help="(default: %(default)s)")
        parser.add_argument("--query", default="", help="only the documents that this search finds")
        parser.add_argument("--families", action="store_true", help="with the rest of each one's family")

    def handle(self, *, format: str, query: str, families: bool, **options: Any) -> None:
        matter, only = matter_named(options["matter"]), None
        if query.strip():
            found = Searcher(matter, supervises=True).search(query, families=families)
            only = Selection(found.documents, {"query": query, "families": families})
        if hasattr(self.stdout, "reconfigure"):
            self.stdout.reconfigure(encoding="utf-8", newline="")  # Whatever the locale.
        with terminal_progress() as progress:
            export_documents(matter, cast(TextIO, self.stdout), format=format, only=only, progress=progress)
        self.stdout.flush()
