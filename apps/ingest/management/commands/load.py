from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from apps.ingest.core.dates import DateOrder
from apps.ingest.loads import load_paths
from apps.ingest.models import Load
from apps.matters import commands
from apps.matters.errors import Refusal
from apps.matters.matters import matter_named
from apps.matters.progress import terminal_progress

PROBLEMS_SHOWN = 50


class Command(commands.Command):
    help = "Load files, folders, archives and tables of documents into a matter, which is created if new."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("matter")
        parser.add_argument("paths", nargs="+", type=Path, metavar="path")
        parser.add_argument("--custodian", default="", help="whose files these are (default: by their first folder)")
        parser.add_argument("--keep-duplicates", action="store_true", help="make each duplicate a document of its own")
        parser.add_argument(
            "--dates", choices=[order.value for order in DateOrder], help="how a table writes a date like 01/02/2024"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        # Checked before the matter is made, so that a mistyped path leaves nothing behind.
        if missing := [path for path in options["paths"] if not path.exists()]:
            raise Refusal(f"There is no file or folder at {missing[0]}.")
        with terminal_progress() as progress:
            load = load_paths(
                matter_named(options["matter"], create=True),
                options["paths"],
                custodian=options["custodian"],
                keep_duplicates=options["keep_duplicates"],
                dates=options["dates"] or "",
                progress=progress,
            )
        self.report(load)

    def report(self, load: Load) -> None:
        if hasattr(self.stdout, "reconfigure"):
            self.stdout.reconfigure(errors="backslashreplace")  # The locale may lack a file name's letters.
        for problem in load.problems.all()[:PROBLEMS_SHOWN]:
            line = f"{problem.kind}: {problem.source}: {problem.reason}"
            # A file's name could hold a terminal's escape codes.
            self.stdout.write("".join(character if character.isprintable() else "?" for character in line))
        if (more := load.problems.count() - PROBLEMS_SHOWN) > 0:
            self.stdout.write(f"… and {more:,} more, listed at {load.get_absolute_url()}")
        terms = [f"{load.documents:,} readable", f"{load.duplicates:,} duplicates", f"{load.exceptions:,} exceptions"]
        if load.already_loaded:
            terms.append(f"{load.already_loaded:,} already loaded")
        if load.rejected:
            terms.append(f"{load.rejected:,} rejected")
        self.stdout.write(f"{load.files:,} files and rows = {' + '.join(terms)}")
        if load.attachments:
            self.stdout.write(f"{load.attachments:,} attachments, of which {load.attachment_exceptions:,} exceptions")
