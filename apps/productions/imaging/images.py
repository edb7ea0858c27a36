"""A document's unstamped pages, kept so that redactions are drawn on pages that never change under them."""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import astuple, dataclass
from datetime import UTC, tzinfo
from pathlib import Path

import orjson
from pyroaring import AbstractBitMap, BitMap

from apps.documents.core.disk import sha256_of, sync
from apps.documents.models import Document
from apps.matters.models import Matter
from apps.productions.core.imaging.imager import image
from apps.productions.core.imaging.pool import Pool
from apps.productions.core.imaging.source import Source
from apps.productions.imaging.sources import sources_of
from apps.productions.privilege.claims import claims_in


@dataclass(frozen=True)
class Image:
    sha256: str  # Of the PDF, which `image_path` finds by it.
    source: str  # A digest of all that the pages were drawn from.
    page_count: int
    warnings: tuple[str, ...]
    path: Path


def image_of(
    document: Document, *, withheld: AbstractBitMap | None = None, zone: tzinfo = UTC, hidden_content: bool = True
) -> Image:
    """Made in a child process when first asked for. Raises `Unimageable`.

    It names no attachment, since one may be withheld later. `withheld` is by default what is claimed as privileged.
    """
    matter, source = document.matter, _source(document, withheld, zone, hidden_content)
    digest = _digest(source)
    record = _records(matter) / str(document.number) / f"{digest}.json"
    if not record.exists():
        with Pool(1) as pool:
            imaged = pool.run(image, source)
        sha256 = hashlib.sha256(imaged.pdf).hexdigest()
        _keep(image_path(matter, sha256), imaged.pdf)
        facts = {"pdf": sha256, "pages": imaged.page_count, "warnings": imaged.warnings}
        _keep(record, orjson.dumps(facts))
    kept = orjson.loads(record.read_bytes())
    return Image(kept["pdf"], digest, kept["pages"], tuple(kept["warnings"]), image_path(matter, kept["pdf"]))


def image_path(matter: Matter, sha256: str) -> Path:
    return matter.folder / "images" / sha256[:2] / f"{sha256}.pdf"


def forget_images(matter: Matter, numbers: Iterable[int]) -> None:
    """Of withdrawn documents. Pages that another document has too are kept."""
    folders = [folder for number in numbers if (folder := _records(matter) / str(number)).exists()]
    doomed = {_pdf_of(record) for folder in folders for record in folder.glob("*.json")}
    if doomed:
        doomed -= {_pdf_of(record) for record in _records(matter).glob("*/*.json") if record.parent not in folders}
    for sha256 in filter(None, doomed):
        image_path(matter, sha256).unlink(missing_ok=True)
    for folder in folders:
        shutil.rmtree(folder)


def image_faults(matter: Matter) -> Iterator[str]:
    for path in sorted((matter.folder / "images").glob("??/*.pdf")):
        if sha256_of(path) != path.stem:
            yield f"The page images in {path.name} were altered."
    for record in sorted(_records(matter).glob("*/*.json")):
        if not (sha256 := _pdf_of(record)):
            yield f"The record of page images {record.name} is damaged."
        elif not image_path(matter, sha256).exists():
            yield f"The page images in {sha256}.pdf are missing."


def _pdf_of(record: Path) -> str:
    try:
        return str(orjson.loads(record.read_bytes())["pdf"])
    except (ValueError, LookupError, TypeError):
        return ""


def _source(document: Document, withheld: AbstractBitMap | None, zone: tzinfo, hidden_content: bool) -> Source:
    if withheld is None:
        claims = claims_in(document.matter) if document.children.exists() else None
        withheld = claims.withhold | claims.redact if claims else BitMap()
    [source] = sources_of(
        document.matter,
        [document.number],
        withheld=withheld,
        zone=zone,
        hidden_content=hidden_content,
        attachment_names=False,
    )
    return source


def _digest(source: Source) -> str:
    def of_file(stored: object) -> str:
        # A native with a file to itself is named by its hash.
        return stored.name if isinstance(stored, Path) else hashlib.sha256(stored).hexdigest()  # type: ignore[arg-type]

    return hashlib.sha256(orjson.dumps(astuple(source), default=of_file)).hexdigest()


def _records(matter: Matter) -> Path:
    """A folder for each document, which says what pages were made from which source."""
    return matter.folder / "images" / "documents"


def _keep(path: Path, data: bytes) -> None:
    """The first to write a name wins, so two who ask at once are given the same pages."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent, prefix="partial") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())
        try:
            os.link(file.name, path)
        except FileExistsError:
            return
    for folder in path.parents[:4]:
        sync(folder)
