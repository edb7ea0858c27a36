"""How a load file is to be read, settled from its first rows before anything is loaded."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import BinaryIO

from apps.documents.core.names import plain
from apps.ingest.core.dates import SAY_ORDER, DateOrder, is_ambiguous, order_shown_by
from apps.ingest.core.items import Options
from apps.ingest.core.loadfiles.columns import (
    CONTENTS,
    FAMILY,
    KEYS,
    PATHS,
    PERHAPS_NATIVE,
    Columns,
)
from apps.ingest.core.loadfiles.concordance import read_dat
from apps.ingest.core.loadfiles.finding import IMAGE_LISTS, JSON_LINES, LoadFile, stem_of
from apps.ingest.core.loadfiles.imagelists import Listed, read_lfp, read_opt
from apps.ingest.core.tables import IsHeader, NoHeader, Row, UnreadableTable, read_csv, read_jsonl

SAMPLE_ROWS = 10_000
SHOWN_ROWS = 100
NEEDS_TEXT = "A table of documents needs a column named text, body or content, or of paths, such as TEXTPATH."
SAY_WHICH = "Say which column is which with --column NAME=text or NAME=text_path."
NUMBER_THEM = "If it has no header, add --no-header and give columns by number: --column 1=id --column 5=text_path."
CHOOSE_TEXT = "Choose the column that holds the text, or the paths of the text, natives or images."

_TEXT_PATH = re.compile(r"[^\n]{1,1000}\.txt", re.IGNORECASE)
_TEXT_FOLDER = re.compile(r"((full)?texts?|txt|ocr)[ _-]?\d*", re.IGNORECASE)


def documents_of(file: LoadFile) -> Iterator[Listed | Row]:
    return file.read(read_opt if file.format == "opt" else read_lfp)


class Plan:
    """Raises `UnreadableTable` if no row can be read. What else stands in the way is for `check` to say."""

    def __init__(self, file: LoadFile, options: Options) -> None:
        self.file, self.options = file, options
        self.columns = Columns(options.columns)
        self.header_is_known = True
        self.is_header: IsHeader | None = None
        self._header: list[str] = []
        self.shown = self._first_rows()
        self.names = tuple(self._header or dict.fromkeys(name for row in self.shown for name in row.values))
        self.columns = Columns(self._by_values() | dict(options.columns))
        self.fields: set[str] = set()
        self.ambiguous: tuple[int, str] | None = None
        self.order: DateOrder | None = None
        self._keys: set[str] = set()
        self._survey()
        # Those that are known to be its own, and those that share some of its documents.
        self.images, self.shared_images = self._image_lists()

    @property
    def is_image_list(self) -> bool:
        return self.file.format in IMAGE_LISTS

    @property
    def lacks_header(self) -> bool:
        return not self.header_is_known and any(map(_is_a_value, self.names))

    @cached_property
    def is_production(self) -> bool:
        """Its rows have files or families, which plain rows need not wait for."""
        has_files = bool(self.images or self.shared_images or self.fields & (PATHS | FAMILY))
        return has_files or self.options.overlay or self._has_unlisted_text

    @cached_property
    def unlisted_text(self) -> dict[str, str]:
        """A table with no column for it may still come with a folder of text files, named by Bates number or id."""
        file = self.file
        if self.fields & {"text", "text_path"} or self.options.overlay:
            return {}
        found = {}
        for top in dict.fromkeys([posixpath.dirname(file.folder), file.folder]):
            for name, is_folder in sorted(file.volume.entries(top).items()):
                if is_folder and _TEXT_FOLDER.fullmatch(name):
                    paths = file.volume.files(posixpath.join(top, name))
                    found.update({stem_of(path): path for path in paths if path.lower().endswith(".txt")})
        return found

    @property
    def _has_unlisted_text(self) -> bool:
        return not self._keys.isdisjoint(self.unlisted_text)

    def rows(self) -> Iterator[Row]:
        return iter(()) if self.is_image_list else self.file.read(self._read)

    def check(self) -> None:
        for images in self.images:
            try:
                first = list(islice(documents_of(images), SHOWN_ROWS))
            except UnreadableTable as error:
                raise UnreadableTable(str(error) if images is self.file else f"{images.label}: {error}") from error
            if all(isinstance(entry, Row) for entry in first):
                problem = next((f"Line {row.line}: {row.problem}" for row in first if isinstance(row, Row)), "")
                raise UnreadableTable(f"{images.label} lists no images. {problem}")
        if not self.is_image_list:
            self._check_columns()
        if self.ambiguous:
            why = f"Line {self.ambiguous[0]}: The date {self.ambiguous[1]!r} could be day-first or month-first."
            raise UnreadableTable(why, SAY_ORDER, on_page="Choose which under Dates.")

    def _check_columns(self) -> None:
        if not self.header_is_known:
            raise UnreadableTable(
                "It has no header with names that are known.",
                f"{NEEDS_TEXT} {SAY_WHICH} {NUMBER_THEM}",
                on_page=CHOOSE_TEXT,
            )
        if all(row.problem for row in self.shown) and not self.fields:
            first = next((f"Line {row.line}: {row.problem}" for row in self.shown), "It has no rows.")
            raise UnreadableTable(first)
        if not self.fields & KEYS and (self.options.overlay or self.images):
            raise UnreadableTable("It needs a column of ids, such as BEGBATES.", "Name it with --column NAME=id.")
        has_files = self.images or self.shared_images or self._has_unlisted_text
        if not (self.fields & CONTENTS or has_files or self.options.overlay):
            raise UnreadableTable("It has no text.", f"{NEEDS_TEXT} {SAY_WHICH}", on_page=CHOOSE_TEXT)

    def _read(self, stream: BinaryIO) -> Iterator[Row]:
        if self.file.format in JSON_LINES:
            return read_jsonl(stream)
        # A Concordance file is sometimes called .csv or .txt.
        is_csv = self.file.format in ("csv", "tsv") and b"\x14" not in stream.readline(1 << 16)
        stream.seek(0)
        table = (read_csv if is_csv else read_dat)(stream, is_header=self.is_header)
        self._header = table.columns
        return table.rows

    def _first_rows(self) -> list[Row]:
        def fields(cells: list[str]) -> set[str]:
            # No column's name is this long, and a row of values often has one that is.
            return set(self.columns.layout(tuple(cells)).columns) if max(map(len, cells), default=0) < 200 else set()

        tests: list[IsHeader] = [
            lambda cells: bool((found := fields(cells)) & CONTENTS and len(found) > 1),
            lambda cells: bool(fields(cells) & CONTENTS) and not any(map(_is_a_value, cells)),
            lambda cells: bool(fields(cells) & KEYS) and not any(map(_is_a_value, cells)),
        ]
        if not self.options.no_header:
            for self.is_header in tests:
                with suppress(NoHeader):
                    return list(islice(self.rows(), SHOWN_ROWS))
            # So that a preview has something to show.
            self.header_is_known, self.is_header = False, lambda cells: len(cells) > 1
        try:
            return list(islice(self.rows(), SHOWN_ROWS))
        except NoHeader as error:
            raise UnreadableTable(f"{error} {NEEDS_TEXT}") from error

    def _by_values(self) -> dict[str, str]:
        """What a name leaves open: "Extracted Text" holds the text in some tables, and its path in others."""
        meanings, found = self.columns.meanings(self.names), {}
        for name, meaning in meanings.items():
            perhaps_native = plain(name) in PERHAPS_NATIVE and "native_path" not in meanings.values()
            if self.columns.choice_for(name) or not (meaning == "text" or perhaps_native):
                continue
            values = [value for row in self.shown if (value := row.values.get(name, "").strip())]
            if meaning == "text":
                paths = [value for value in values if _TEXT_PATH.fullmatch(value)]
                if 2 * sum(bool(re.search(r"\\|^\S+/", path)) or self.file.has(path) for path in paths) > len(values):
                    found[name] = "text_path"
            elif self.file.format not in JSON_LINES and any(map(self.file.has, values)):
                found[name] = "native_path"
        return found

    def _survey(self) -> None:
        shown: set[DateOrder | None] = set()
        for row in islice(self.rows(), SAMPLE_ROWS):
            if row.problem:
                continue
            columns = self.columns.layout(tuple(row.values)).columns
            self.fields.update(columns)
            for key in () if self.file.format in JSON_LINES else KEYS:
                self._keys.update(row.values[column].strip().casefold() for column in columns.get(key, ()))
            dates = [date for column in columns.get("date", ()) if (date := row.values[column].strip())]
            shown.update(map(order_shown_by, dates))
            if dates and not self.ambiguous and is_ambiguous(dates[0]):
                self.ambiguous = row.line, dates[0]
        shown.discard(None)
        self.order = self.options.date_order or (shown.pop() if len(shown) == 1 else None)
        self.ambiguous = None if self.order else self.ambiguous

    def _image_lists(self) -> tuple[list[LoadFile], list[LoadFile]]:
        if self.is_image_list:
            return [self.file, *self.file.images], []
        if self.file.images or not self._keys:
            return self.file.images, []
        own, shared = [], []
        for images in self.file.beside():
            if stem_of(images.label) == stem_of(self.file.label):
                own.append(images)
            elif not self.options.overlay:
                with suppress(UnreadableTable):
                    listed = (entry for entry in documents_of(images) if isinstance(entry, Listed))
                    if any(entry.key.casefold() in self._keys for entry in listed):
                        shared.append(images)
        return own[:1], [] if own else shared


def _is_a_value(cell: str) -> bool:
    """A path, an address or a date, which shows that its row is no header though another cell says "Message"."""
    return bool(re.search(r"\\.*\.\w+$|\w@\w|^\d+[/.-]\d+[/.-]\d+", cell))
