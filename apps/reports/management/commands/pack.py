import shutil
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from apps.matters import commands
from apps.matters.errors import Refusal
from apps.matters.jobs import run_job
from apps.matters.matters import matter_named
from apps.matters.progress import terminal_progress
from apps.reports.core.pack.material import WorkProduct
from apps.reports.pack.packs import hand_over, request_pack


class Command(commands.Command):
    help = "Make a disclosure pack: a report on the review, and the data from which the other side can check it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        many: dict[str, Any] = {"action": "extend", "nargs": "+", "default": []}
        parser.add_argument("matter", metavar="MATTER")
        parser.add_argument("--out", metavar="FILE", type=Path, required=True, help="the zip to write")
        parser.add_argument("--include", metavar="KIND", help=f"work product, of: {', '.join(WorkProduct)}", **many)
        parser.add_argument("--leave-out", metavar="REVIEW", type=int, help="the id of a review", **many)

    def handle(self, *, out: Path, include: list[str], leave_out: list[int], **options: Any) -> None:
        matter = matter_named(options["matter"])
        if out.exists() or not out.parent.is_dir():
            raise Refusal(f"{out} exists already." if out.exists() else f"There is no folder {out.parent}.")
        pack = request_pack(matter, include=include, leave_out=leave_out, actor=None, send=False)
        with terminal_progress() as progress:
            if error := run_job(pack.job, progress).error:
                raise Refusal(error)
        pack.refresh_from_db()
        try:
            with out.open("xb") as copy, hand_over(pack, actor=None) as kept:
                shutil.copyfileobj(kept, copy)
        except OSError as trouble:
            raise Refusal(f"{pack} is on record, but {out} cannot be written: {trouble.strerror}.") from trouble
        interim = " It is interim, since a review is still open." * pack.interim
        self.stdout.write(f"{pack} is in {out}.{interim}\nFingerprint: {pack.fingerprint}")
