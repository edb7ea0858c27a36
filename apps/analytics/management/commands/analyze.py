from argparse import ArgumentParser
from typing import Any

from apps.analytics.analyses import ANALYSES, analyze
from apps.matters import commands
from apps.matters.matters import matter_named
from apps.matters.progress import terminal_progress


class Command(commands.Command):
    help = "Bring a matter's threads, near-duplicates, clusters and other analyses up to date. It needs no server."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("matter", metavar="MATTER")
        names = [analysis.name for analysis in ANALYSES]
        parser.add_argument("--only", action="append", choices=names, help="just this analysis; may be repeated")
        parser.add_argument("--afresh", action="store_true", help="start from nothing, not from the last results")

    def handle(self, *args: Any, **options: Any) -> None:
        matter = matter_named(options["matter"])
        with terminal_progress() as progress:
            summaries = analyze(matter, progress, options["only"], afresh=options["afresh"])
        for label, summary in summaries.items():
            self.stdout.write(f"{label}: {summary}")
