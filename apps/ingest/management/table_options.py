"""The options of `load` that say how a table or a production is read."""

import shlex
from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from apps.documents.core.content import storable
from apps.ingest.core.items import Input
from apps.ingest.core.loadfiles.columns import MEANINGS
from apps.ingest.core.loadfiles.finding import find_load_files, is_table
from apps.matters.errors import Refusal


def add_table_options(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("tables and productions").add_argument
    fields = ", ".join(MEANINGS)
    add("--column", action="append", default=[], metavar="NAME=FIELD", help=f"read a column as one of: {fields}")
    add("--no-header", action="store_true", help="the first row is a document; name the columns by number")
    add("--overlay", action="store_true", help="update the documents that have the table's ids")
    add("--load-file", action="append", default=[], metavar="NAME", help="load a folder or zip by this file inside it")


def table_options(options: dict[str, Any]) -> dict[str, Any]:
    """As fields of `Order`."""
    columns = {}
    for choice in map(storable, options["column"]):
        name, _, field = (part.strip() for part in choice.rpartition("="))
        if not name or field.lower() not in MEANINGS:
            raise Refusal(f"--column takes NAME=FIELD, not {choice!r}. The fields: {', '.join(MEANINGS)}.")
        columns[name] = field.lower()
    flags = {name: options[name] for name in ("no_header", "overlay")}
    return {"columns": columns, "load_files": list(map(storable, options["load_file"])), **flags}


def production_hints(paths: list[Path]) -> Iterator[str]:
    for path in paths:
        given = Input(path, storable(str(path)), "")
        if not is_table(given) and (found := find_load_files(given)):
            flags = " ".join(f"--load-file {shlex.quote(name.removeprefix(f'{given.label}/'))}" for name in found[:5])
            hint = f"hint: {given.label} looks like a production. Its files load one by one unless you add {flags}"
            yield "".join(character if character.isprintable() else "?" for character in hint)
