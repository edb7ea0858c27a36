"""The extraction libraries alone, on every core, keeping nothing: python -m benchmarks.bare FOLDER"""

import argparse
import os
import tempfile
from email import message_from_bytes
from multiprocessing import Pool
from pathlib import Path

import pypdfium2

from apps.ingest.core.aids import Aids
from apps.ingest.core.blobs import Blob
from benchmarks.bare_office import bare_office

MAIL_MARKS = (b"\nSubject:", b"\nFrom:")


def bare(path: Path) -> int:
    """Returns the amount of text got."""
    with path.open("rb") as file:
        head = b"\n" + file.read(16 << 10)
    if b"%PDF-" in head[:1024]:
        with pypdfium2.PdfDocument(path) as pdf:
            return sum(len(page.get_textpage().get_text_range()) for page in pdf)
    if b"\0" not in head and all(mark in head for mark in MAIL_MARKS):
        return _mail(path)
    return bare_office(path)


def _mail(path: Path) -> int:
    size = 0
    for part in message_from_bytes(path.read_bytes()).walk():
        data = part.get_payload(decode=True)
        if isinstance(data, bytes) and part.get_content_type() == "text/plain":
            size += len(data.decode(errors="replace"))
        elif isinstance(data, bytes) and part.get_content_maintype() != "image":
            with tempfile.NamedTemporaryFile(buffering=0) as attachment:
                attachment.write(data)
                size += bare(Path(attachment.name))
    return size


def readers_alone(path: Path) -> int:
    """All the reading that a load does, embedded files and formats without a library included, and nothing else."""
    from apps.ingest.core.containers import File
    from apps.ingest.core.families import read_family

    family = read_family(File(path.name, Blob.at(path)), Aids(Path(tempfile.gettempdir())))
    for member in family.members:
        if member.blob:
            member.blob.discard()
    return sum(len(member.content.text) for member in family.members)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--readers", action="store_true", help="run the project's readers instead")
    options = parser.parse_args()
    paths = sorted(path for path in options.folder.rglob("*") if path.is_file())
    read = readers_alone if options.readers else bare
    with Pool(len(os.sched_getaffinity(0))) as pool:
        print(f"{sum(pool.imap_unordered(read, paths, 8)):,} characters")


if __name__ == "__main__":
    main()
