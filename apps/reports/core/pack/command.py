"""`verify --pack`. It runs before Django is set up, and so needs no database and no data folder."""

import sys
from argparse import ArgumentParser
from collections.abc import Callable, Sequence
from pathlib import Path

from apps.matters.core.rounding import counted
from apps.reports.core.pack.sheets import BadPack
from apps.reports.core.pack.verifying import verify_pack

MOST_SHOWN = 30


def main(arguments: Sequence[str]) -> None:
    parser = ArgumentParser(prog="reviewplatform verify", description="Check a disclosure pack from its files alone.")
    parser.add_argument("--pack", metavar="FILE", type=Path, required=True, help="its zip, or a folder")
    parser.add_argument("--fingerprint", metavar="HEX", default="", help="the one that it should have")
    options = parser.parse_args(arguments)
    try:
        check(options.pack, options.fingerprint, print)
    except BadPack as fault:
        sys.exit(f"Error: {_printable(str(fault))}")
    except KeyboardInterrupt:
        sys.exit(130)


def check(path: Path, fingerprint: str, say: Callable[[str], None]) -> None:
    """Raises BadPack unless it is sound."""
    verdict = verify_pack(path, fingerprint)
    if faults := verdict.faults:
        for fault in faults[:MOST_SHOWN]:
            say(_printable(fault))
        raise BadPack(f"{path.name} has {counted(len(faults), 'fault')}. The first: {faults[0]}")
    for heading, lines in (("Checked:", verdict.checked), ("Not checked:", verdict.unchecked)):
        if lines:
            say("\n  ".join([heading, *map(_printable, lines)]))
    say(f"Fingerprint: {verdict.fingerprint}\n{path.name} is sound.")


def _printable(text: str) -> str:
    """A pack's own text must not move a terminal's cursor, or add a line."""
    return "".join(each if each.isprintable() else "?" for each in text)
