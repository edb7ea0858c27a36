from argparse import ArgumentParser
from typing import Any

from apps.documents.builders import build_derived
from apps.matters import commands
from apps.matters.matters import matter_named
from apps.matters.progress import terminal_progress


class Command(commands.Command):
    help = "Make a matter's derived files (features, scores) again from the database. Review can go on meanwhile."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("matter")

    def handle(self, *args: Any, **options: Any) -> None:
        matter = matter_named(options["matter"])
        with terminal_progress() as progress:
            build_derived(matter, progress, "rebuild")
        self.stdout.write(f"{matter.slug} is rebuilt.")
