import json
from argparse import ArgumentParser
from datetime import date
from pathlib import Path
from typing import Any

from apps.matters import commands
from apps.matters.errors import Refusal
from apps.matters.matters import matter_named
from apps.matters.models import Matter
from apps.matters.progress import terminal_progress
from apps.productions.checks.checking import Blocked
from apps.productions.checks.kin import rows_of
from apps.productions.core.specification import IMAGE_FORMATS, Specification
from apps.productions.privilege.screen import screen_caveats
from apps.productions.volumes.delivering import RECIPIENT, Order, abandon, deliver
from apps.productions.volumes.specifications import specification_from, specification_named
from apps.search.searching import Searcher

LISTED = 50


class Command(commands.Command):
    help = "Write a production volume, or list what blocks it. It needs no server, and resumes if it is run again."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("matter", metavar="MATTER")
        add("--query", required=True, help="the search that chooses documents; their families come too")
        add("--prefix", required=True, help="of the Bates numbers, which go on from the last volume's")
        add("--out", required=True, type=Path, metavar="DIR", help="the volume is written to a folder inside this")
        add("--override", default="", metavar="REASON", help="go ahead despite the check; the reason is logged")
        add("--recipient", default=RECIPIENT, help="(default: %(default)s)")
        add(
            "--date",
            dest="produced_on",
            type=date.fromisoformat,
            metavar="YYYY-MM-DD",
            help="of the production (default: today)",
        )
        add("--specification", metavar="NAME|FILE.json", help="one saved in the matter, or a file of choices")
        add("--format", choices=list(IMAGE_FORMATS), help="of the images, whatever the specification says")
        add("--natives", metavar="LIST", help="kinds and extensions to produce natively, such as spreadsheet,mp3")
        add("--start", type=int, metavar="N", help="the first number")
        add("--padding", type=int, metavar="DIGITS", help="(default: as before, or 7)")
        add("--stage", action="store_true", help="leave it staged for checking; run without this to finalise it")
        add("--discard", action="store_true", help="discard the unfinished volume that these same options began")

    def handle(self, *args: Any, **options: Any) -> None:
        matter = matter_named(options["matter"])
        order = Order(
            specification=_specification(matter, options),
            **{name: options[name] for name in Order._fields if name != "specification"},
        )
        if options["discard"]:
            volume = abandon(matter, order)
            self.stdout.write(f"{volume} is discarded." + f" {volume.bates_range} are void." * bool(volume.first))
            return
        for caveat in screen_caveats(matter):
            self.stderr.write(caveat)
        try:
            with terminal_progress() as progress:
                volume, folder = deliver(matter, order, progress)
        except Blocked as blocked:
            self._list(matter, blocked)
            otherwise = ", or give --override REASON" * all(finding.overridable for finding in blocked.findings)
            raise Refusal(f"The check blocks this production. Mend what is listed{otherwise}.") from None
        outgoing = volume.outgoing
        self.stdout.write(
            f"{volume} ({volume.state}): {volume.bates_range}, {len(outgoing.documents):,} documents, "
            f"{volume.pages:,} pages; {len(outgoing.native):,} native, {len(outgoing.redacted):,} redacted, "
            f"{len(outgoing.withheld):,} withheld.\n{folder}"
        )
        searcher = Searcher(matter, supervises=True)
        searcher.search(order.query)
        for caveat in searcher.caveats():
            self.stderr.write(caveat)
        for other in matter.volumes.filter(state__in=["building", "staged"]).exclude(pk=volume.pk):
            self.stderr.write(f"{other} ({other.query!r}) is not final yet. No other volume takes its documents.")
        for first, warning in volume.documents.exclude(warning="").order_by("first").values_list("first", "warning"):
            self.stderr.write(f"{volume.bates(first)}: {warning}")

    def _list(self, matter: Matter, blocked: Blocked) -> None:
        for finding in blocked.findings:
            self.stdout.write(f"{finding.title}: {finding.sentence} {finding.remedy}")
            for _, identifier in rows_of(matter, finding.documents[:LISTED], "identifier"):
                self.stdout.write(f"  {identifier}")
            if len(finding.documents) > LISTED:
                self.stdout.write(f"  and {len(finding.documents) - LISTED:,} more")


def _specification(matter: Matter, options: dict[str, Any]) -> Specification:
    named, choices = options["specification"], {}
    if named and named.lower().endswith(".json"):
        try:
            choices = json.loads(Path(named).read_bytes())
        except OSError as error:
            raise Refusal(f"{named} cannot be read: {error.strerror}.") from error
        except ValueError as error:
            raise Refusal(f"{named} is not JSON: {error}.") from error
        if not isinstance(choices, dict):
            raise Refusal(f'{named} must hold an object of choices, such as {{"image_format": "tiff"}}.')
    elif named:
        choices = specification_named(matter, named).choices
    if options["format"]:
        choices["image_format"] = options["format"]
    if options["natives"] is not None:
        choices["natives"] = options["natives"].replace(",", " ").split()
    return specification_from(choices)
