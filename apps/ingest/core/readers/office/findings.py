"""What is found in an office file, gathered as it is met and laid out alike for every format."""

import re
from collections import defaultdict
from contextlib import suppress
from datetime import UTC, datetime
from enum import StrEnum

from apps.documents.core.content import Content
from apps.ingest.core.blobs import Blob
from apps.ingest.core.containers import File
from apps.ingest.core.dates import in_utc
from apps.ingest.core.limits import Reason, Unreadable
from apps.ingest.core.readers.reading import Reading

# Noncharacters, which Unicode keeps for internal use, mark tracked changes until the text is laid out.
_DELETED, _INSERTED, _END = "\ufdd4", "\ufdd5", "\ufdd6"
_DELETION = re.compile(f"{_DELETED}[^{_END}]*{_END}")
_INSERTION = re.compile(f"{_INSERTED}[^{_END}]*{_END}")
_MARKS = re.compile(f"[{_DELETED}{_INSERTED}{_END}]")
_RUN = re.compile(r"[^\0-\x1d]+")
_BLANK_LINES = re.compile(r"\n{3,}")
_LINK_FIELD = re.compile(r'HYPERLINK\s+"([^"]+)"')
SOFT_HYPHEN = "\xad"  # It shows only at the end of a line, and would keep a search from finding its word.
has_words = re.compile(r"[^\W_]").search
# As Office names them when it saves as HTML or XML.
SAVED_PROPERTIES = {name.lower(): name for name in ("Title", "Subject", "Author", "Keywords", "Created", "Company")}
SAVED_PROPERTIES |= {"lastauthor": "Last changed by", "lastsaved": "Last changed", "lastprinted": "Last printed"}


class Hidden(StrEnum):
    CHANGES = "tracked changes"
    COMMENTS = "comments"
    TEXT = "hidden text"
    SHEETS = "hidden sheets"
    ROWS = "hidden rows or columns"
    SLIDES = "hidden slides"
    NOTES = "speaker notes"


class Section(StrEnum):
    """What follows the body, in this order."""

    BOXES = "Text boxes"
    CHARTS = "Charts and diagrams"
    FOOTNOTES = "Footnotes and endnotes"
    HEADERS = "Headers and footers"
    MASTERS = "Slide masters"
    COMMENTS = "Comments"
    BEFORE = "Before tracked changes"
    DESCRIPTIONS = "Descriptions of pictures"
    LINKS = "Links"


class Findings:
    def __init__(self, kind: str = "unknown") -> None:
        self.kind = kind
        self.body: list[str] = []  # Stretches of prose, slides or sheets.
        self.sections: dict[Section, list[str]] = defaultdict(list)
        self.hidden: set[Hidden] = set()
        self.properties: dict[str, str] = {}
        self.embedded: list[File] = []
        self._held: set[bytes] = set()

    def changed(self, text: str, *, deleted: bool) -> str:
        """`text` marked as a tracked change. No mark spans a control character, so lines and fields stay whole."""
        self.hidden.add(Hidden.CHANGES)
        start = _DELETED if deleted else _INSERTED
        return _RUN.sub(lambda run: f"{start}{run[0]}{_END}", text)

    def add(self, section: Section, text: str, *place: str) -> None:
        """`place` is such as a sheet, a cell and an author."""
        if not has_words(text):
            return
        if section == Section.COMMENTS:
            self.hidden.add(Hidden.COMMENTS)
        if self.kind == "spreadsheet":
            self.sections[section].append("\t".join(" ".join(cell.split()) for cell in (*place, text)))
        else:
            self.sections[section].append(": ".join(filter(None, (*place, text.strip()))))

    def add_links(self, field_codes: str) -> None:
        for address in _LINK_FIELD.findall(_MARKS.sub("", field_codes)):
            self.add(Section.LINKS, address)

    def add_slide(self, text: str, notes: str, *, hidden: bool) -> None:
        lines = [f"[Slide {len(self.body) + 1}{', hidden' if hidden else ''}]", text.strip()]
        if hidden:
            self.hidden.add(Hidden.SLIDES)
        if has_words(notes):
            self.hidden.add(Hidden.NOTES)
            lines += ["[Speaker notes]", notes.strip()]
        self.body.append("\n".join(filter(None, lines)))

    def add_sheet(self, name: str, rows: list[str], *, hidden: bool = False) -> None:
        cells = "\n".join(rows).rstrip()
        if hidden:
            self.hidden.add(Hidden.SHEETS)
        self.body.append(f"{' '.join(name.split())}\n{cells}")

    def embed(self, name: str, data: bytes) -> None:
        """A picture or file that is shown many times is one document."""
        if data not in self._held:
            self._held.add(data)
            self.embedded.append(File(re.split(r"[\\/]", name)[-1] or "embedded file", Blob.of(data)))

    def fail(self, name: str, error: Unreadable) -> None:
        """An embedded file that cannot be got out is an exception of its own."""
        self.embedded.append(File(name, None, str(error)))

    def describe(self, name: str, value: object) -> None:
        if isinstance(value, str) and name in ("Created", "Last changed", "Last printed"):
            with suppress(ValueError):
                value = datetime.fromisoformat(value.strip())
        if isinstance(value, datetime):
            # Office writes the start of its clock, in 1601, for "never".
            date = in_utc(value, UTC) if value.year > 1900 else None
            value = date and date.isoformat(timespec="seconds")
        if value and (text := " ".join(str(value).replace("\0", "").split())):
            self.properties.setdefault(name, text)

    def text(self) -> str:
        if self.kind == "spreadsheet":
            further = [
                "\n".join([name, *dict.fromkeys(self.sections[name])]) for name in Section if self.sections[name]
            ]
            text = "\f".join(self.body + further)
            return _MARKS.sub(" ", text) if Hidden.CHANGES in self.hidden else text
        parts = [self._settled(part) for part in self.body]
        for name in Section:
            entries = self.sections[name] if name in (Section.BOXES, Section.FOOTNOTES) else _once(self.sections[name])
            if text := self._settled("\n".join(entries)):
                parts.append(f"[{name}]\n{text}")
        return "\n\n".join(filter(None, parts))

    def reading(self, failure: Unreadable | None = None) -> Reading:
        metadata = dict(self.properties)
        content = Content(self.kind, subject=metadata.pop("Title", ""), sender=metadata.pop("Author", ""))
        with suppress(ValueError):
            content.date = datetime.fromisoformat(metadata.get("Last changed") or metadata.get("Created", ""))
            metadata.pop("Last changed", None)
        content.metadata = metadata
        content.hidden = ", ".join(kind for kind in Hidden if kind in self.hidden)
        if self._has_words():
            content.text = self.text().replace(SOFT_HYPHEN, "")
        elif failure is None:
            inside = "; the files and pictures in it are documents of their own" if self.embedded else ""
            failure = Unreadable(Reason.NO_TEXT, f"it opens, but has no words{inside}")
        content.exception = str(failure or "")
        return Reading(content, self.embedded)

    def _has_words(self) -> bool:
        # A sheet or slide starts with a line that names it.
        named = self.kind in ("spreadsheet", "presentation")
        starts = ((part, part.find("\n") % (len(part) + 1) if named else 0) for part in self.body)
        return any(self.sections.values()) or any(has_words(part, start) for part, start in starts)

    def _settled(self, text: str) -> str:
        """As it reads with every change accepted. A paragraph that lost words is kept as it was, too.

        Deletions left in place would run into what replaced them, and a search would find neither wording.
        """
        lines = text.replace("\f", "\n").split("\n")
        if _END in text:
            for number, line in enumerate(lines):
                if _DELETED in line:
                    self.add(Section.BEFORE, _MARKS.sub("", _INSERTION.sub("", line)))
                lines[number] = _MARKS.sub("", _DELETION.sub("", line))
        return _BLANK_LINES.sub("\n\n", "\n".join([line.rstrip() for line in lines])).strip("\n")


def _once(entries: list[str]) -> list[str]:
    return list(dict.fromkeys(entries))
