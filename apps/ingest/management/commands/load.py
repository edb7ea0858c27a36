from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings

from apps.ingest.core.dates import DateOrder
from apps.ingest.loads import load_paths
from apps.ingest.management.table_options import add_table_options, production_hints, table_options
from apps.ingest.models import Load
from apps.ingest.passwords import passwords_in
from apps.ingest.retries import retry_duplicates, retry_earlier_loads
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
        parser.add_argument("--within-custodian", action="store_true", help="merge only a custodian's own duplicates")
        parser.add_argument("--extractors", type=int, metavar="N", help="files to read at once (default: one a core)")
        parser.add_argument("--passwords", type=Path, metavar="FILE", help="to try on encrypted files, one a line")
        parser.add_argument(
            "--dates", choices=[order.value for order in DateOrder], help="how a table writes a date like 01/02/2024"
        )
        add_table_options(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        # Checked before the matter is made, so that a mistyped path leaves nothing behind.
        if missing := [path for path in options["paths"] if not path.exists()]:
            raise Refusal(f"There is no file or folder at {missing[0]}.")
        if (extractors := options["extractors"]) is not None:
            if extractors < 1:
                raise Refusal("--extractors must be 1 or more.")
            settings.EXTRACTORS = extractors  # Of this process, and not of the load, which may go on elsewhere.
        tables = table_options(options)
        for hint in () if tables["load_files"] else production_hints(options["paths"]):
            self.stdout.write(hint)
        passwords = passwords_in(options["passwords"]) if options["passwords"] else []
        with terminal_progress() as progress:
            matter = matter_named(options["matter"], create=True)
            retries = retry_earlier_loads(matter, options["paths"], passwords, progress)
            load = load_paths(
                matter,
                options["paths"],
                passwords=passwords,
                custodian=options["custodian"],
                keep_duplicates=options["keep_duplicates"],
                within_custodian=options["within_custodian"],
                dates=options["dates"] or "",
                progress=progress,
                **tables,
            )
            retries += retry_duplicates(load, passwords, progress)
        for job in retries:
            counts = [f"{count:,} {name.replace('_', ' ')}" for name, count in job.result.items() if count]
            self.stdout.write(f"Tried the passwords on an earlier load's exceptions: {', '.join(counts)}")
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
        if load.set_aside:
            terms.append(f"{load.set_aside:,} set aside")
        if load.updated:
            terms.append(f"{load.updated:,} updated")
        if load.already_loaded:
            terms.append(f"{load.already_loaded:,} already loaded")
        if load.rejected:
            terms.append(f"{load.rejected:,} rejected")
        self.stdout.write(f"{load.files:,} files and rows = {' + '.join(terms)}")
        if load.attachments:
            aside = f" and {load.attachments_set_aside:,} set aside" if load.attachments_set_aside else ""
            exceptions = f"{load.attachment_exceptions:,} exceptions"
            self.stdout.write(f"{load.attachments:,} attachments, of which {exceptions}{aside}")
