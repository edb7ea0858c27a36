from argparse import ArgumentParser
from typing import Any

from apps.documents.natives import move_natives
from apps.ingest.pipeline import loading_turn
from apps.matters import commands
from apps.matters.matters import matter_named
from apps.matters.models import Matter
from apps.matters.progress import terminal_progress
from apps.matters.writes import writing


class Command(commands.Command):
    help = "Move natives from the data folder to the bucket, or back. Review can go on. Run again, it goes on."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("matter", nargs="?", help="(default: every matter)")
        parser.add_argument("--to", choices=("bucket", "folder"), required=True)

    def handle(self, *args: Any, **options: Any) -> None:
        for matter in [matter_named(options["matter"])] if options["matter"] else Matter.objects.order_by("pk"):
            with terminal_progress() as progress, loading_turn(matter, progress):
                moved = move_natives(matter, to_bucket=options["to"] == "bucket", progress=progress)
            if moved:
                with writing(matter, None) as write:
                    write.audit("natives.moved", to=options["to"], packs=moved)
            self.stdout.write(f"The natives of {matter.slug} are in the {options['to']}. Packs moved: {moved:,}.")
