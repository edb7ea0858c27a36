from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from apps.matters import commands
from apps.matters.matters import matter_named
from apps.matters.progress import terminal_progress
from apps.workspace.keeping.archiving import archive_matter, in_words


class Command(commands.Command):
    help = "Write a whole matter to one file, which `restore` reads on any site. Review can go on meanwhile."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("matter")
        parser.add_argument("file", type=Path, help="a tar file to write")
        parser.add_argument("--replace", action="store_true", help="write over the file if it exists")

    def handle(self, *args: Any, **options: Any) -> None:
        matter = matter_named(options["matter"])
        with terminal_progress() as progress:
            manifest = archive_matter(matter, options["file"], replace=options["replace"], progress=progress)
        self.stdout.write(f"{matter.slug} is archived to {options['file']}: {in_words(manifest['matter'])}.")
