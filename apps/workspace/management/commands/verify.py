from argparse import ArgumentParser
from typing import Any

from apps.matters import commands
from apps.matters.core.rounding import counted
from apps.matters.errors import Refusal
from apps.matters.matters import matter_named
from apps.matters.progress import terminal_progress
from apps.workspace.verifying import matter_faults


class Command(commands.Command):
    help = "Check a matter's audit chain, decisions, natives and derived files, or a disclosure pack. Changes nothing."
    is_recorded = False  # It must leave a doctored log as it finds it.

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("matter")
        # reviewplatform.cli takes that form before it gets here.
        parser.epilog = "`verify --pack FILE [--fingerprint HEX]` checks a disclosure pack instead, with no database."

    def handle(self, *args: Any, **options: Any) -> None:
        matter = matter_named(options["matter"])
        with terminal_progress() as progress:
            faults = list(matter_faults(matter, progress))
        self.stdout.write("\n".join(faults) or f"{matter.slug} is sound.")
        if faults:
            raise Refusal(f"{matter.slug} has {counted(len(faults), 'fault')}.")
