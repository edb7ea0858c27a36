from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from apps.matters import commands
from apps.matters.progress import terminal_progress
from apps.workspace.keeping.archiving import back_up


class Command(commands.Command):
    help = "Write the whole site, with its accounts, to one file, while people work. `restore` is the way back."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="a tar file to write")
        parser.add_argument("--replace", action="store_true", help="write over the file, once the new one is whole")

    def handle(self, *args: Any, **options: Any) -> None:
        with terminal_progress() as progress:
            manifest = back_up(options["file"], replace=options["replace"], progress=progress)
        self.stdout.write(f"The site is backed up to {options['file']}. Matters: {len(manifest['matters']):,}.")
