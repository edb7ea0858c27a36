"""What a reader or a container is given besides the file."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path


def _unwatched() -> None:
    pass


@dataclass(frozen=True)
class Aids:
    scratch: Path
    passwords: Sequence[str] = ()
    # A reader calls it after each long step, such as the OCR of a page. The limit on time then starts anew.
    still_working: Callable[[], None] = _unwatched
