"""Rich Text Format (Microsoft's specification 1.9.1)."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from apps.ingest.core.aids import Aids
from apps.ingest.core.blobs import Blob
from apps.ingest.core.limits import Reason, Unreadable
from apps.ingest.core.readers.office.codepages import CHARSETS, codec_of
from apps.ingest.core.readers.office.findings import Findings, Hidden, Section, has_words
from apps.ingest.core.readers.reading import Reading

CHARACTERS = {
    **dict.fromkeys(("par", "line", "row", "nestrow", "sect", "page", "column", "\n", "\r"), "\n"),
    **dict.fromkeys(("tab", "cell", "nestcell"), "\t"),
    **dict.fromkeys(("~", "emspace", "enspace", "qmspace"), " "),
    **{"emdash": "—", "endash": "–", "bullet": "•", "_": "-"},
    **{"lquote": "‘", "rquote": "’", "ldblquote": "“", "rdblquote": "”"},
}
SECTIONS = {
    **{f"{edge}{pages}": Section.HEADERS for edge in ("header", "footer") for pages in ("", "l", "r", "f")},
    **{"footnote": Section.FOOTNOTES, "shptxt": Section.BOXES, "dptxbxtext": Section.BOXES},
}
PROPERTIES = {"title": "Title", "author": "Author", "operator": "Last changed by", "subject": "Subject"}
PROPERTIES |= {"keywords": "Keywords", "doccomm": "Description", "company": "Company", "manager": "Manager"}
TIMES = {"creatim": "Created", "revtim": "Last changed", "printim": "Last printed"}
# Groups whose text is gathered apart from the text around them.
GATHERED = {*SECTIONS, *PROPERTIES, *TIMES, "annotation", "atnauthor", "fldinst", "pict", "objdata", "sn", "sv"}
# Groups whose own text is not the document's, though groups inside them may be.
MUTED = {"fonttbl", "info", "shpinst", "do", "upr"}
# These hold settings, or repeat for older programs what has been said already.
SKIPPED = {"colortbl", "stylesheet", "listtable", "revtbl", "nonshppict", "shprslt", "nonesttables", "pn", "xe", "tc"}
PICTURES = {"pngblip": "png", "jpegblip": "jpg", "emfblip": "emf", "wmetafile": "wmf", "dibitmap": "dib"}
CODE_PAGES = {"mac": 10000, "pc": 437, "pca": 850}
SWITCHES = {"v": "hidden", "deleted": "deleted", "revised": "inserted"}
NUMBERS = {"yr", "mo", "dy", "hr", "min"}
_OTHERS = {"f", "u", "uc", "bin", "plain", "*", "ansicpg", "deff", "fcharset", "cpg", "ud", "result", "shppict"}
_KNOWN = {
    word.encode(): word
    for words in (CHARACTERS, GATHERED, MUTED, SKIPPED, PICTURES, CODE_PAGES, SWITCHES, NUMBERS, _OTHERS)
    for word in words
}
# Most of a file is formatting, so the commonest words for it are passed over in bulk.
_FORMATTING = (
    rb"(?:\\(?:rtlch|ltrch|ltrpar|[hld]och|[hd]b?i?ch|a?fs|af|fcs|a?b|a?i|a?lang(?:fe)?(?:np)?|[a-z]*rsid|pard|q[lrcj]"
    rb"|[lrf]in?|s[abl]?|slmult|c[fs]|asp[a-z]+|[a-z]*widctlpar|cl[a-z]+|brdr[a-z]+|tr[a-z]+|cellx)(?![a-zA-Z])"
    rb"(?:-?\d{1,10})? ?|[\r\n])*+"
)
_TOKEN = re.compile(
    _FORMATTING + rb"(?:\\([a-zA-Z]+)(-?\d{1,10})? ?|([{}])|((?:[^\\{}]++|\\'[0-9a-fA-F]{2}|\\[\\{}])++)|\\(.?)|\Z)",
    re.DOTALL,
)
_ESCAPE = re.compile(rb"\\'(..)|\\(.)")
_STRUCTURE = re.compile(rb"\\bin(\d{1,10}) ?|\\.|[{}]", re.DOTALL)
_NEXT_WORD = re.compile(rb"\s*\\([a-zA-Z]+)")
_NOT_HEX = bytes(set(range(256)) - set(b"0123456789abcdefABCDEF"))

is_rtf = re.compile(rb"(\xef\xbb\xbf)?\s*\{\\rtf").match


def rtf_to_text(data: bytes) -> str:
    """For a message's body too, where the RTF may wrap HTML. It never raises: damaged RTF gives what can be read."""
    return _Parser(data, with_files=False).parse().text()


def read_rtf(blob: Blob, aids: Aids) -> Reading:
    parser = _Parser(blob.read(), with_files=True)
    found = parser.parse()
    # Many programs leave the outermost group open, so only more than that shows a file to be cut short.
    cut_short = parser.unclosed > 1
    return found.reading(
        Unreadable(Reason.CORRUPT, "it is cut short; its text up to there is kept") if cut_short else None
    )


@dataclass(slots=True)
class _Group:
    text: list[str]
    destination: str = ""
    font: int | None = None
    fallback: int = 1  # How many characters follow each \u, for programs that do not know Unicode.
    hidden: bool = False
    deleted: bool = False
    inserted: bool = False
    decoration: bool = False

    def inner(self) -> "_Group":
        """Several times as fast as `copy`, and a file has a group for every few words."""
        marks = (self.hidden, self.deleted, self.inserted, self.decoration)
        return _Group(self.text, self.destination, self.font, self.fallback, *marks)


class _Parser:
    def __init__(self, data: bytes, *, with_files: bool) -> None:
        self.data, self.with_files = data, with_files
        self.position = 0
        self.found = Findings("document")
        self.body: list[str] = []
        self.group = _Group(self.body)
        self.outer: list[_Group] = []
        self.codec = "cp1252"
        self.fonts: dict[int | None, str] = {}
        self.default_font: int | None = None
        self.to_skip = self.unclosed = 0
        self.pending = b""  # Bytes wait, since the two halves of a character can be in different tokens.
        self.numbers: dict[str, int] = {}
        self.latest: dict[str, str] = {}
        self.binary: list[bytes] = []

    def parse(self) -> Findings:
        data, search = self.data, _TOKEN.search
        self.position = max(data.find(b"{"), 0)
        while self.position < len(data) and (token := search(data, self.position)):
            self.position = token.end()
            word, number, brace, text, symbol = token.groups()
            if text:
                self._take(text)
            elif brace:
                self._flush()
                self.to_skip = 0
                if brace == b"{":
                    self.outer.append(self.group)
                    self.group = self.group.inner()
                elif self.outer:
                    self._close()
            elif name := _KNOWN.get(word or symbol):
                self._flush()
                self._obey(name, int(number) if number else None)
        self._flush()
        self.unclosed = len(self.outer)
        while self.outer:
            self._close()
        self.found.body.append("".join(self.body))
        return self.found

    def _take(self, text: bytes) -> None:
        if self.group.destination in ("pict", "objdata"):
            if self.with_files:
                self.pending += text.translate(None, _NOT_HEX)
            return
        text = text.translate(None, b"\r\n\0")
        if b"\\" in text:
            text = _ESCAPE.sub(lambda escape: escape[2] or bytes([int(escape[1], 16)]), text)
        self.pending += text[self.to_skip :]
        self.to_skip = max(0, self.to_skip - len(text))

    def _flush(self) -> None:
        if not self.pending:
            return
        pending, self.pending = self.pending, b""
        if self.group.destination in ("pict", "objdata"):
            self.binary.append(bytes.fromhex(pending[: len(pending) & ~1].decode()))
        else:
            font = self.default_font if self.group.font is None else self.group.font
            self._write(pending.decode(self.fonts.get(font, self.codec), "replace"))

    def _write(self, text: str) -> None:
        group = self.group
        if group.hidden and group.destination != "fldinst" and has_words(text):
            self.found.hidden.add(Hidden.TEXT)
        group.text.append(self.found.changed(text, deleted=group.deleted) if group.deleted or group.inserted else text)

    def _obey(self, word: str, number: int | None) -> None:
        group = self.group
        if word in CHARACTERS:
            self.to_skip = 0
            group.text.append(CHARACTERS[word])
        elif word == "f":
            group.font = number
        elif word == "u":
            self._unicode((number or 0) & 0xFFFF)
        elif word == "plain":
            group.font, group.hidden, group.deleted, group.inserted = None, False, False, False
        elif word in SWITCHES:
            setattr(group, SWITCHES[word], number != 0)
        elif word == "*":
            following = _NEXT_WORD.match(self.data, self.position)
            name = _KNOWN.get(following[1]) if following else None
            if name not in GATHERED and name not in MUTED and name not in ("ud", "shppict"):
                self._skip_group()
        # An object's "result" is a preview of it.
        elif word in SKIPPED or (word == "result" and self.latest.pop("objdata", "")):
            self._skip_group()
        elif word in GATHERED or word in MUTED:
            group.text, group.destination = [], word
            group.decoration |= SECTIONS.get(word) == Section.HEADERS
        elif word == "ud" and len(self.outer) > 1:
            group.text, group.destination = self.outer[-2].text, self.outer[-2].destination
        elif word in PICTURES:
            self.latest["pict"] = PICTURES[word]
        elif word in CODE_PAGES:
            self.codec = codec_of(CODE_PAGES[word])
        elif number is not None:
            self._set(word, number)

    def _unicode(self, unit: int) -> None:
        text = self.group.text
        if 0xDC00 <= unit < 0xE000 and text and (high := re.search("[\ud800-\udbff]", text[-1])):
            pair = (high[0] + chr(unit)).encode("utf-16", "surrogatepass").decode("utf-16")
            text[-1] = text[-1].replace(high[0], pair)
        else:
            self._write(chr(unit))
        self.to_skip = self.group.fallback

    def _set(self, word: str, number: int) -> None:
        if word == "uc":
            self.group.fallback = max(number, 0)
        elif word == "ansicpg":
            self.codec = codec_of(number)
        elif word == "deff":
            self.default_font = number
        elif word == "fcharset" and number in CHARSETS and (number or self.codec != "utf-8"):
            self.fonts[self.group.font] = codec_of(CHARSETS[number])
        elif word == "cpg":
            self.fonts[self.group.font] = codec_of(number)
        elif word == "bin" and number > 0:
            self.binary.append(self.data[self.position : self.position + number])
            self.position += number
        elif word in NUMBERS:
            self.numbers[word] = number

    def _skip_group(self) -> None:
        depth = 1
        while token := _STRUCTURE.search(self.data, self.position):
            depth += (token[0] == b"{") - (token[0] == b"}")
            if depth == 0:
                self.position = token.start()
                return
            self.position = token.end() + int(token[1] or 0)
        self.position = len(self.data)

    def _close(self) -> None:
        group, self.group = self.group, self.outer.pop()
        if group.text is self.group.text or (self.group.destination == "upr" and group.destination not in PROPERTIES):
            return
        name, text = group.destination, "".join(group.text)
        if name in SECTIONS:
            self.found.add(SECTIONS[name], text)
        elif name == "annotation":
            self.found.add(Section.COMMENTS, text, self.latest.pop("atnauthor", ""))
        elif name == "fldinst":
            self.found.add_links(text)
        elif name in PROPERTIES:
            self.found.properties.pop(PROPERTIES[name], None)  # The Unicode version comes second.
            self.found.describe(PROPERTIES[name], text)
        elif name in TIMES:
            year, month, day, hour, minute = (self.numbers.pop(part, 0) for part in ("yr", "mo", "dy", "hr", "min"))
            with suppress(ValueError, OverflowError):
                self.found.describe(TIMES[name], datetime(year, month, day, hour, minute, tzinfo=UTC))
        elif name == "sv" and self.latest.get("sn") == "gtextUNICODE":  # WordArt, which is how a watermark is made.
            self.found.add(Section.BOXES, text)
        elif name in ("pict", "objdata"):
            self._embed(group)
        else:
            self.latest[name] = text.strip()

    def _embed(self, group: _Group) -> None:
        data, self.binary = b"".join(self.binary), []
        if not self.with_files:
            return
        from apps.ingest.core.readers.office import objects, pictures

        if group.destination == "objdata":
            self.latest["objdata"] = "taken" if objects.add_ole1(self.found, data) else ""
        elif not group.decoration:
            pictures.add_picture(self.found, f"picture {len(self.found.embedded) + 1}.{self.latest.get('pict')}", data)
