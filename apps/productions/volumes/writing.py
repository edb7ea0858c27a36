"""The last step of a volume, once it has its numbers: stamped images, text, natives, load files and the manifest."""

import ctypes
import os
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from pyroaring import BitMap

from apps.documents.core.disk import is_intact, sha256_of
from apps.documents.natives import open_stored
from apps.matters.errors import Refusal
from apps.matters.progress import Progress
from apps.productions.core.imaging.pool import Pool
from apps.productions.core.imaging.source import Unimageable
from apps.productions.core.loadfiles import (
    BYTE_ORDER_MARK,
    MANIFEST,
    dat_line,
    filed,
    manifest_line,
    opt_lines,
    windows_path,
)
from apps.productions.core.outgoing import Form
from apps.productions.core.places import Places
from apps.productions.core.printing import BLANK, Stamping, Written, write_file, write_images
from apps.productions.core.spool import Record, Spool
from apps.productions.core.zipping import BLOCK
from apps.productions.volumes.editions import Edition
from apps.productions.volumes.records import bates_of, standing_forms


class Finished(NamedTuple):
    manifest_sha256: str
    size: int


def write_documents(edition: Edition, drawn: Spool, stamped: Spool, pool: Pool, progress: Progress) -> Finished:
    """`stamped` lists each document's image files, so that a second attempt need not make them again."""
    places = _places(edition)
    _stamp(edition, places, drawn, stamped, pool, progress)
    finished = _describe(edition, places, drawn, stamped, progress)
    _sync_all(edition.root)
    return finished


def _places(edition: Edition) -> Places:
    volume, lineage = edition.volume, edition.lineage
    rows = volume.documents.values_list("number", "first", "pages").iterator()
    spans = {number: (first, pages) for number, first, pages in rows}
    relatives = BitMap([*lineage.parents, *lineage.children]) | edition.outgoing.documents
    earlier = {
        number: each.begin
        for number, found in bates_of(
            volume.matter, relatives & standing_forms(volume.matter, besides=volume).documents
        ).items()
        for each in found
        if each.volume.pk < volume.pk
    }
    return Places(spans, lineage, volume.bates, earlier)


def _stamp(edition: Edition, places: Places, drawn: Spool, stamped: Spool, pool: Pool, progress: Progress) -> None:
    root, agreed, total = edition.root, edition.agreed, len(edition.outgoing.documents)
    done = stamped.keep_while(
        lambda kept: all(is_intact(root / path, sha256) for sha256, path, _ in kept.facts["files"])
    )

    def orders() -> Iterator[Stamping]:
        place, as_pdf = 0, agreed.image_format == "pdf"
        for facts, pdf, _ in drawn:
            numbers = places.page_numbers(facts["number"], facts["pages"])
            filler = agreed.withheld_wording if facts["form"] == Form.WITHHELD else BLANK
            legend = facts["cells"].get("CONFIDENTIALITY", "")
            yield Stamping(pdf, numbers, legend, root, place, as_pdf, agreed.colour, filler * edition.replaces)
            place += 1 if as_pdf else len(numbers)

    progress("Stamping", done, total)
    for count, files in enumerate(pool.map(write_images, islice(orders(), done, None)), done + 1):
        if isinstance(files, Unimageable):
            number = next(islice(edition.lineage.order(), count - 1, None))
            raise Refusal(f"{places.cells(number)['BEGBATES']} could not be stamped. {files}")
        stamped.append(Record({"files": [list(file) for file in files]}))
        progress("Stamping", count, total)


def _describe(edition: Edition, places: Places, drawn: Spool, stamped: Spool, progress: Progress) -> Finished:
    root, agreed, name = edition.root, edition.agreed, edition.volume.name
    sources, total, natives, size = agreed.sources, len(edition.outgoing.documents), 0, 0
    tables = [f"DATA/{name}.dat", f"DATA/{name}.opt"]
    (root / "DATA").mkdir(parents=True, exist_ok=True)
    created = partial(open, mode="w", encoding="utf-8", newline="")
    with created(root / MANIFEST) as manifest:
        with created(root / tables[0]) as dat, created(root / tables[1]) as opt:
            dat.write(BYTE_ORDER_MARK + dat_line(agreed.headings))
            for place, (record, images) in enumerate(zip(drawn, stamped, strict=True)):
                progress("Writing load files", place, total)
                facts, files = record.facts, [Written(*file) for file in images.facts["files"]]
                numbers = places.page_numbers(facts["number"], facts["pages"])
                opt.writelines(
                    opt_lines(name, list(zip(numbers, (file.path for file in files), strict=False)), len(numbers))
                )
                cells = facts["cells"] | places.cells(facts["number"]) | {"PGCOUNT": str(len(numbers)), "VOLUME": name}
                cells |= {
                    form.upper(): "Yes" if facts["form"] == form else "No" for form in (Form.REDACTED, Form.WITHHELD)
                }
                if agreed.text:
                    text = facts["text"].encode()
                    files.append(write_file(root, filed("TEXT", place, f"{numbers[0]}.txt"), [text]))
                    cells["TEXTPATH"] = windows_path(files[-1].path)
                if "native" in facts:
                    files.append(_write_native(edition, record, filed("NATIVES", natives, numbers[0])))
                    cells["NATIVEPATH"], natives = windows_path(files[-1].path), natives + 1
                dat.write(dat_line(cells.get(source, "") for source in sources))
                manifest.writelines(manifest_line(file.sha256, file.path) for file in files)
                size += sum(file.size for file in files)
        manifest.writelines(manifest_line(sha256_of(root / path), path) for path in tables)
    return Finished(
        sha256_of(root / MANIFEST), size + sum((root / path).stat().st_size for path in (*tables, MANIFEST))
    )


def _write_native(edition: Edition, record: Record, stem: str) -> Written:
    native = record.facts["native"]
    path = f"{stem}.{native['extension']}"
    if record.facts["form"] != Form.NATIVE:
        return write_file(edition.root, path, [record.workbook])
    with open_stored(edition.volume.matter, native["sha256"]) as original:
        written = write_file(edition.root, path, iter(partial(original.read, BLOCK), b""))
    if written.sha256 != native["sha256"]:
        raise Refusal(f"The stored native of {Path(stem).name} was altered. Run verify, and restore it from a backup.")
    return written


def _sync_all(folder: Path) -> None:
    """One call for the file system that holds it. An fsync for each file would take longer than making them."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        if ctypes.CDLL(None, use_errno=True).syncfs(descriptor):
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    finally:
        os.close(descriptor)
