"""Lines of the files that describe a volume: Concordance DAT, Opticon OPT and the manifest."""

import re
from collections.abc import Iterable, Iterator, Sequence

SEPARATOR, QUOTE, LINE_BREAK = "\x14", "þ", "®"
BYTE_ORDER_MARK = "\ufeff"  # Without it, review platforms take a DAT for cp1252.
MANIFEST = "MANIFEST.sha256"
FILES_A_FOLDER = 1000

_BREAK = re.compile("\r\n|[\r\n\v\f\x85\u2028\u2029]")
_CONTROL = re.compile("[\0-\x08\x0e-\x1f]")  # The separator is one, and no reader has an escape for it.


def dat_line(values: Iterable[str]) -> str:
    cells = (_BREAK.sub(LINE_BREAK, _CONTROL.sub(" ", value)).replace(QUOTE, QUOTE * 2) for value in values)
    return SEPARATOR.join(f"{QUOTE}{cell}{QUOTE}" for cell in cells) + "\r\n"


def opt_lines(volume: str, images: Sequence[tuple[str, str]], pages: int) -> Iterator[str]:
    """One document's. `images` has the Bates number and path of each page, or of the one file that holds them all."""
    for index, (key, path) in enumerate(images):
        yield f"{key},{volume},{windows_path(path)},{'' if index else 'Y'},,,{'' if index else pages}\r\n"


def windows_path(path: str) -> str:
    return path.replace("/", "\\")


def filed(folder: str, place: int, name: str) -> str:
    """The path of a volume's file, where `place` counts the files of its sort before it."""
    return f"{folder}/{place // FILES_A_FOLDER + 1:03}/{name}"


def manifest_line(sha256: str, path: str) -> str:
    """As `sha256sum --check` reads it."""
    return f"{sha256}  {path}\n"


def manifest_entries(lines: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each file's hash and path."""
    for line in lines:
        yield line[:64], line[66:].rstrip("\n")
