"""A table of documents, one a row: JSON Lines, CSV, or a production's load files."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from apps.documents.core.content import storable
from apps.ingest.core.containers import DAMAGE, decompressed
from apps.ingest.core.items import Input, Item, Options
from apps.ingest.core.loadfiles.finding import FORMATS, JSON_LINES, LoadFile, format_of, is_table, opened, stem_of
from apps.ingest.core.loadfiles.plans import Plan, documents_of
from apps.ingest.core.loadfiles.production import notice, production_items
from apps.ingest.core.loadfiles.values import fill
from apps.ingest.core.tables import UnreadableTable

__all__ = ["check_table", "count_rows", "is_table", "table_items"]

UNNAMED_SHOWN = 10


def check_table(given: Input, options: Options) -> list[str]:
    """Raise `UnreadableTable` if its first rows show that it cannot be loaded rightly. Returns its columns."""
    columns: list[str] = []
    with opened(given) as files:
        for file in files:
            try:
                (plan := Plan(file, options)).check()
            except UnreadableTable as error:
                inside = f"{file.label.removeprefix(f'{given.label}/')}: " if given.load_files else ""
                raise UnreadableTable(f"{inside}{error}") from error
            columns += plan.names
    return columns


def count_rows(given: Input, options: Options) -> int:
    """For progress only, so lines will do where a row is a line."""
    with opened(given) as files:
        return sum(_count(file, options) for file in files)


def table_items(given: Input, options: Options, scratch: Path) -> Iterator[Item]:
    used, stems = set[str](), set[str]()
    with opened(given) as files:
        for file in files:
            plan, label = Plan(file, options), storable(file.label)
            stems.update(stem_of(each.label) for each in (file, *plan.images, *plan.shared_images))
            if plan.is_production:
                yield from production_items(plan, scratch, used)
                continue
            for row in plan.rows():
                item = Item(f"{label}:{row.line}", rejection=row.problem)
                if not row.problem:
                    fill(item, row, plan)
                yield item
        if given.load_files:
            yield from _unnamed(given, files, used, stems)


def _count(file: LoadFile, options: Options) -> int:
    if file.format not in JSON_LINES:
        plan = Plan(file, options)
        return sum(1 for _ in (documents_of(file) if plan.is_image_list else plan.rows()))
    lines = 0
    with suppress(*DAMAGE), file.open() as raw, decompressed(raw) as stream:
        while block := stream.read(1 << 20):
            lines += block.count(b"\n")
    return lines


def _unnamed(given: Input, files: list[LoadFile], used: set[str], stems: set[str]) -> Iterator[Item]:
    """A whole folder or zip file was given, so what is left out of it is said."""

    def is_left_out(path: str) -> bool:
        # The same rows often come in several formats under one name. Any other table, such as a log, is left out.
        is_load_file = format_of(path) in FORMATS and stem_of(path) in stems
        return not (path in used or is_load_file or path.startswith("__MACOSX/") or path.endswith(".DS_Store"))

    if left := list(filter(is_left_out, files[0].volume.files())):
        names = ", ".join(left[:UNNAMED_SHOWN]) + (
            f" and {len(left) - UNNAMED_SHOWN:,} more" * bool(left[UNNAMED_SHOWN:])
        )
        yield notice(
            storable(given.label), f"These files were not loaded, as no row that was loaded names them: {names}."
        )
