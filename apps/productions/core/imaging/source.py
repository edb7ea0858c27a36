"""What goes into imaging and what comes out, as plain data that can be sent to another process."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

MOST_PAGES = 10_000

Stored = bytes | Path  # A large file stays on the disk, and is only to be read.


@dataclass(frozen=True)
class Source:
    """Its pages are its `scans` if it has any, or else those of its `native`, or else its `header` and `text`."""

    text: str = ""
    header: tuple[tuple[str, str], ...] = ()  # Labels and values, such as ("From", "Ann Lee").
    kind: str = "text"
    native: Stored | None = None
    scans: tuple[tuple[Stored, int], ...] = ()  # Page images from a load file: the file, and which frame of it.
    hidden: str = ""  # What its text holds that a printout would not, such as "comments".
    hidden_content: bool = True  # Whether that is imaged.
    exception: str = ""
    shows_withheld: bool = False  # Its own pages could show a withheld attachment, so they were left out.


@dataclass(frozen=True)
class Imaged:
    pdf: bytes
    page_count: int
    warnings: tuple[str, ...] = ()


class Unimageable(Exception):
    """Its text is a sentence for a slip sheet. It quotes nothing of the document, and names no path."""


class MissingProgram(Unimageable):
    """The document is sound, and can be imaged once the program is installed."""


class Word(NamedTuple):
    """The box is in fractions of the page as it is shown, from its top left corner."""

    text: str
    left: float
    top: float
    right: float
    bottom: float
    after: str = " "  # What parts it from the next: a space, a line break or, as between ideographs, nothing.


def check_length(pages: int) -> None:
    if pages > MOST_PAGES:
        raise Unimageable(f"It has more than {MOST_PAGES:,} pages.")
