"""Why a file can be an exception, and the limits that keep one file from stopping a load."""

from enum import StrEnum

MAX_DEPTH = 20
MAX_FILE_BYTES = 512 << 20  # Of a file that is read as one document. Archives and tables are streamed, at any size.
FREE_EXPANSION_BYTES = 64 << 20
MAX_EXPANSION = 200
MEMBER_BYTES = 512  # What each member counts for beyond its size, so that millions of empty ones are a bomb too.
ARCHIVE_BYTES = 64 << 10  # And each archive inside another.
# Time without progress, and memory, for one file.
FREE_SECONDS, SECONDS_A_MEGABYTE, MAX_SECONDS = 8, 30, 1800
FREE_MEMORY_BYTES, MEMORY_A_BYTE = 1536 << 20, 50


class Reason(StrEnum):
    ENCRYPTED = "encrypted"
    CORRUPT = "corrupt"
    UNSUPPORTED = "unsupported"
    NO_TEXT = "no text"
    OVER_A_LIMIT = "over a limit"
    MISSING_PROGRAM = "missing program"
    INACCESSIBLE = "inaccessible"
    NOT_A_FILE = "not a file"


class Unreadable(Exception):
    """Its text, `reason: detail`, becomes a document's `exception`."""

    def __init__(self, reason: Reason, detail: str) -> None:
        super().__init__(f"{reason}: {detail}")
        self.reason, self.detail = reason, detail

    def __reduce__(self) -> tuple[type, tuple[Reason, str]]:
        return type(self), (self.reason, self.detail)


class OverExpanded(Unreadable):
    """Ends the whole of the outermost archive, not just the member that was being read."""


OUT_OF_MEMORY = Unreadable(Reason.OVER_A_LIMIT, "reading it takes more memory than one file is allowed")


class Allowance:
    """The bytes that one file may expand to, with all that is nested in it."""

    def __init__(self, size: int) -> None:
        self.left = FREE_EXPANSION_BYTES + MAX_EXPANSION * size

    def spend(self, size: int) -> None:
        self.left -= size
        if self.left < 0:
            raise OverExpanded(Reason.OVER_A_LIMIT, f"it expands to more than {MAX_EXPANSION} times its size")


def check_depth(depth: int) -> None:
    if depth >= MAX_DEPTH:
        raise Unreadable(Reason.OVER_A_LIMIT, f"it is nested more than {MAX_DEPTH} deep")


def seconds_for(size: int) -> float:
    return min(MAX_SECONDS, FREE_SECONDS + SECONDS_A_MEGABYTE * size / (1 << 20))


def memory_for(size: int) -> int:
    return FREE_MEMORY_BYTES + MEMORY_A_BYTE * size
