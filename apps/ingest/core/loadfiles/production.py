"""A production's rows with their text, natives and images, each parent before its attachments.

The rows and image lists are put aside on disk first, so that memory grows with the ids alone.
"""

import pickle
import posixpath
import re
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from apps.documents.core.content import Content, storable
from apps.documents.core.names import plain
from apps.ingest.core.blobs import Blob
from apps.ingest.core.containers import File
from apps.ingest.core.families import digest
from apps.ingest.core.items import Item
from apps.ingest.core.limits import Unreadable
from apps.ingest.core.loadfiles.columns import FAMILY
from apps.ingest.core.loadfiles.finding import LoadFile
from apps.ingest.core.loadfiles.imagelists import ImageLine, Listed
from apps.ingest.core.loadfiles.kinship import Kinship, Ties
from apps.ingest.core.loadfiles.plans import Plan, documents_of
from apps.ingest.core.loadfiles.produced import Image, Produced
from apps.ingest.core.loadfiles.values import fill
from apps.ingest.core.readers.text import decode
from apps.ingest.core.tables import Row

OVERLAY_ROW_BYTES = 32 << 10  # Changing a document holds the matter's lock for as long as adding one of this size.
_BETWEEN_IMAGES = re.compile(r"(?:(?<=\.(?:tif|jpg|png|pdf))|(?<=\.(?:tiff|jpeg)))\s*[;|,\n]\s*", re.IGNORECASE)


def notice(source: str, warning: str) -> Item:
    """A warning that belongs to no document, and is not counted."""
    return Item(source, produced=Produced(warnings=[warning]))


def production_items(plan: Plan, scratch: Path, used: set[str]) -> Iterator[Item]:
    """Adds to `used` the path of each file that a row names."""
    with tempfile.TemporaryFile(dir=scratch) as spool:
        yield from _Production(plan, spool, scratch, used).items()


class _Production:
    def __init__(self, plan: Plan, spool: IO[bytes], scratch: Path, used: set[str]) -> None:
        self.plan, self.spool, self.scratch, self.used = plan, spool, scratch, used
        self.lists = [*plan.images, *plan.shared_images]
        self.listed: dict[str, int] = {}  # By key: where its images are in the spool.
        self.rows: list[int] = []
        self.ties: list[Ties] = []
        self.names: set[str] = set()
        self.claimed: set[str] = set()

    def items(self) -> Iterator[Item]:
        label = storable(self.plan.file.label)
        yield from self._put_images_aside()
        for row in self.plan.rows():
            if row.problem:
                yield Item(f"{label}:{row.line}", rejection=row.problem)
            else:
                self._put_row_aside(row)
        kinship = Kinship(self.ties)
        for index in kinship.order():
            row = self._taken(self.rows[index])
            produced = Produced(kinship.parent_of(index), len(kinship.children.get(index, ())), self.names)
            produced.warnings += filter(None, [kinship.warnings.get(index)])
            item = Item(f"{label}:{row.line}", produced=produced)
            fields = fill(item, row, self.plan)
            layout = self.plan.columns.layout(tuple(row.values))
            dates = (column for column in layout.columns.get("date", ()) if column not in layout.kept)
            produced.date_stands_in = not any(row.values[column].strip() for column in dates)
            key = self._key(self.ties[index])
            self.claimed.add(key)
            if not item.rejection:
                self._add_files(item, produced, fields, self._taken(self.listed[key]) if key else None)
            yield item
        yield from self._unclaimed()

    def _put_images_aside(self) -> Iterator[Item]:
        for number, images in enumerate(self.lists):
            before = set(self.listed)
            for entry in documents_of(images):
                source = f"{storable(images.label)}:{entry.line}"
                if isinstance(entry, Row):
                    yield Item(source, rejection=entry.problem)
                elif (key := entry.key.casefold()) not in self.listed:
                    self.listed[key] = self._put((number, entry))
                    if self.plan.is_image_list:
                        self._put_row_aside(Row(entry.line, {"bates begin": entry.key}))
                elif key not in before:
                    yield Item(source, rejection=f"The images of {entry.key} are listed twice. The first are taken.")

    def _put_row_aside(self, row: Row) -> None:
        fields, others = self.plan.columns.split(row.values)
        ties = Ties(*(storable(fields.get(name, "")).strip() for name in Ties._fields))
        ties = ties._replace(id=ties.id or ties.bates_begin)
        if not self.plan.fields & FAMILY and not self.plan.options.overlay:
            hashes = (value for column, value in others.items() if plain(column) in ("md5", "md5hash", "hash"))
            self.names.update(value.strip().casefold() for value in (fields.get("name", ""), *hashes) if value)
            if key := self._key(ties):
                ties = ties._replace(parent=self._taken(self.listed[key])[1].parent)
        self.rows.append(self._put(row))
        self.ties.append(ties)

    def _key(self, ties: Ties) -> str:
        return next((key for name in (ties.bates_begin, ties.id) if (key := name.casefold()) in self.listed), "")

    def _add_files(
        self, item: Item, produced: Produced, fields: dict[str, str], found: tuple[int, Listed] | None
    ) -> None:
        assert item.family is not None
        content, table = item.family.members[0].content, self.plan.file
        images, listed = (self.lists[found[0]], found[1]) if found else (table, Listed(0, content.identifier))
        if not listed.images and "image_path" in fields:
            paths = _BETWEEN_IMAGES.split(fields["image_path"])
            listed.images = [ImageLine(0, content.bates_begin or content.identifier, path) for path in paths if path]
        if written := fields.get("native_path") or listed.native:
            produced.native = self._file(produced, "native", written, table if "native_path" in fields else images)
        files: dict[str, File | None] = {}
        for line in listed.images:
            if line.path not in files:
                what = f"image (line {line.line} of {posixpath.basename(images.label)})" if line.line else "image"
                files[line.path] = self._file(produced, what, line.path, images)
            if file := files[line.path]:
                produced.images.append(Image(storable(line.key)[:255], file, line.frame))
        produced.declared_pages = listed.count
        content.text = content.text or storable("\n".join(listed.text))
        named = (self.plan.unlisted_text.get(key.casefold()) for key in (content.bates_begin, content.identifier))
        if written := fields.get("text_path") or next(filter(None, named), ""):
            self._add_text(content, produced, written)
        item.sha256 = digest(item.sha256, content.text, *(blob.sha256 for blob in produced.blobs())).hex()
        # The files stay on disk, and a batch needs enough of them to keep every extractor busy.
        item.size = len(content.text) + sum(blob.size for blob in produced.blobs()) // 8
        item.size += OVERLAY_ROW_BYTES * self.plan.options.overlay

    def _add_text(self, content: Content, produced: Produced, written: str) -> None:
        if (file := self._file(produced, "text file", written, self.plan.file)) and file.blob:
            try:
                text = storable(decode(file.blob.read()))
            except Unreadable as error:
                text = ""
                produced.missing.append(f"its text file {written} cannot be read ({error})")
            file.blob.discard()
            if text.strip():
                if content.text.strip() not in text:
                    content.metadata["text in the table"] = content.text
                content.text = text

    def _file(self, produced: Produced, what: str, written: str, by: LoadFile) -> File | None:
        try:
            # In a DAT file's path, ® is itself.
            path = by.volume.find(written.replace("\n", "®"), by.folder)
            self.used.add(path)
            blob: Blob = by.volume.blob(path, self.scratch)
        except Unreadable as error:
            produced.missing.append(storable(f"its {what} {written[:500]} {error.detail}"))
            return None
        return File(storable(posixpath.basename(path)), blob)

    def _unclaimed(self) -> Iterator[Item]:
        """Not loaded by themselves, since that would take the id of a row that is yet to be mended."""
        others = [0] * len(self.lists)
        for key, place in self.listed.items():
            if key not in self.claimed:
                number, entry = self._taken(place)
                if number < len(self.plan.images):
                    source = f"{storable(self.lists[number].label)}:{entry.line}"
                    yield Item(source, rejection=f"The table has no row for the images of {entry.key}.")
                else:
                    others[number] += 1
        for images, count in zip(self.lists, others, strict=True):
            if count:
                yield notice(images.label, f"{count:,} of its documents have no row in the table, and were left out.")

    def _put(self, value: object) -> int:
        place = self.spool.seek(0, 2)
        pickle.dump(value, self.spool)
        return place

    def _taken(self, place: int) -> Any:
        self.spool.seek(place)
        return pickle.load(self.spool)
