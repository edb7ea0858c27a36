"""What is about to leave the firm, in a production or a release to guests, and in which form."""

from dataclasses import dataclass, field
from enum import StrEnum

from pyroaring import BitMap


class Form(StrEnum):
    IMAGES = "images"  # Its pages, text and metadata.
    NATIVE = "native"  # Its file, text and metadata, behind a slip sheet.
    REDACTED = "redacted"  # Only what its redactions leave: pages or, of a spreadsheet, a values-only copy.
    WITHHELD = "withheld"  # A slip sheet, and nothing of the document.


@dataclass(frozen=True)
class Outgoing:
    """Each document is in exactly one of these."""

    images: BitMap = field(default_factory=BitMap)
    native: BitMap = field(default_factory=BitMap)
    redacted: BitMap = field(default_factory=BitMap)
    withheld: BitMap = field(default_factory=BitMap)

    @property
    def whole(self) -> BitMap:
        return self.images | self.native

    @property
    def disclosed(self) -> BitMap:
        return self.whole | self.redacted

    @property
    def documents(self) -> BitMap:
        return self.disclosed | self.withheld

    def form_of(self, number: int) -> Form:
        return next(form for form in Form if number in getattr(self, form))
