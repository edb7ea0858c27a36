"""Lists of attorneys, firms and terms, as people type, paste or save them. Whatever is left out is named in a note."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from apps.documents.core.names import plain
from apps.ingest.core.tables import SEPARATORS, TITLE_ROWS, UnreadableTable, sample_of, trimmed
from apps.productions.core.screen_entries import (
    FIRM_ENDING,
    HONOURS,
    PARTICLES,
    Entry,
    Kind,
    attorney,
    firm,
    term,
)
from apps.search.core.term_lists import MOST_BYTES, Rows, read_term_file, read_terms, sheets_of

MOST_ENTRIES = 2000
LONGEST_NAME = 8  # In words.
NAMED = 8

_ADDRESS = re.compile(r"(?<![\w.'&+=%-])(?:mailto:)?'?(\w[\w.'&+=%-]*+@[\w-]+(?:\.[\w-]+)+)", re.IGNORECASE)
_DOMAIN = re.compile(
    r"(?<![\w.@*+'-])(?:https?://)?(?:[\w.*+'-]*+@|\*\.)?(?:www\.)?((?:[\w-]{1,63}\.){1,6}[^\W\d_]{2,})\b(?:/\S*)?",
    re.IGNORECASE,
)
_MARKER = re.compile(r"^\s*(?:\(?\d{1,4}[.)]|\(?[a-z]\)|[-*+–—•◦▪■●○‣·\uf0a7\uf0b7])\s*")
_ROLE = r"counsel|attorneys?|lawyers?|partners?|associates?|paralegals?|solicitors?|barristers?|president|director"
_ROLE += r"|secretary|assistant|legal|officer|manager|[se]?vp|a?gc"
_RANK = r"general|senior|sr|deputy|in-? ?house|outside|external|vice|of|chief|managing|executive|corporate|and|staff"
_RANK += r"|litigation|former|special|lead|department|team|at law"
_TITLE = re.compile(
    r"(?i)\b(?:list|names|schedule|roster) of\b|^(?:exhibit|schedule|appendix) \w\b|^total\b|^page \d|\bprivilege"
    r"|\b(?:attorneys?|counsel|lawyers?|firms?) (?:list|names|roster)|\b(?:as of|exported|generated|updated)\b"
    r"|^(?:outside |law )*firms:?$"
)
_WHO = r"(?:attorneys?|lawyers?|counsel|contact|person|display|full|inhouse|outside)"
_HEADINGS: dict[str, dict[str, str]] = {
    Kind.ATTORNEY: {
        "name": rf"{_WHO}+|{_WHO}*names?(?:lastfirst|firstlast)?",
        "first": rf"{_WHO}?(?:first|given|fore|middle|nick)(?:names?|initial)?",
        "last": rf"{_WHO}?(?:last|family|sur)(?:name)?",
        "address": r"(?:\w*e?mail\w*|address(?:es)?|alias(?:es)?)\d*",
    },
    Kind.FIRM: {
        "name": r"(?:outside|law)*(?:firms?|company|organi[sz]ation|counsel)(?:names?)?|names?",
        "address": r"\w*(?:domains?|e?mail|website|url)(?:names?|address(?:es)?)?\d*",
    },
}


@dataclass
class ScreenList:
    entries: list[Entry] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def read_list_file(kind: Kind, content: bytes, name: str) -> ScreenList:
    """Raises UnreadableTable."""
    if kind == Kind.TERM:
        found = read_term_file(content, name)
        return ScreenList(list(map(term, found.terms)), found.notes)
    if len(content) > MOST_BYTES:
        raise UnreadableTable(f"A list may be up to {MOST_BYTES >> 20} MB.")
    if content.startswith((b"%PDF", b"{\\rtf")):
        raise UnreadableTable("It is not a text, CSV or Excel file. Copy the names from it and paste them.")
    if content.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        reader = _Reader(kind)
        for rows in sheets_of(content).values():
            if not reader.table(rows):
                reader.lines("\t".join(row) for row in rows)
        return reader.finish()
    return read_list(kind, sample_of(io.BytesIO(content))[0])


def read_list(kind: Kind, text: str) -> ScreenList:
    """A table if it has a header, and otherwise whatever names and addresses each line holds."""
    if not text.strip():
        return ScreenList()
    if kind == Kind.TERM:
        found = read_terms(text)
        return ScreenList(list(map(term, found.terms)), found.notes)
    if "\0" in text:
        raise UnreadableTable("It is not text in UTF-8, UTF-16 or Windows-1252. Save it in UTF-8.")
    text = re.sub(r"\r\n?|[\v\f\u2028\u2029]", "\n", re.sub("[\ufeff\u200b]", "", text))
    text = re.sub(r"(?m)\Asep=.$|^```\w*$", "", text)
    reader = _Reader(kind)
    tables = [list(csv.reader(io.StringIO(text), delimiter=each, skipinitialspace=True)) for each in SEPARATORS]
    widest = max(tables, key=lambda rows: len(reader.header(rows)[1]))
    if not reader.table(widest):
        reader.lines(text.split("\n"))
    return reader.finish()


@dataclass
class _Reader:
    kind: Kind
    entries: list[Entry] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def heading(self, cell: str) -> str:
        known = _HEADINGS[self.kind].items()
        if len(cell) > 40 or re.search(r"@|\w\.\w", cell):
            return ""
        return next((role for role, pattern in known if re.fullmatch(pattern, plain(cell.replace("(s)", "")))), "")

    def header(self, rows: Rows) -> tuple[int, list[str]]:
        """Its row, and what each column holds. A title such as "Attorney" alone beside a name is no header."""
        for place, row in enumerate(rows[:TITLE_ROWS]):
            if any(map(_ADDRESS.search, row)):
                break
            roles = [self.heading(cell) for cell in row]
            sure = sum(map(bool, roles)) > 1 or any(
                role and "name" in plain(c) for role, c in zip(roles, row, strict=True)
            )
            if (sure or "address" in roles) and len(trimmed(row)) > 1:
                return place, roles
        return 0, []

    def table(self, rows: Rows) -> bool:
        place, roles = self.header(rows)
        if not roles:
            return False
        header = rows[place]
        if not {"name", "last"} & set(roles):  # The names are under a heading that we do not know.
            self.left_out.append(" ".join(header))
            self.lines("\t".join(row) for row in rows[:place] + rows[place + 1 :])
            return True
        self.left_out += (" ".join(row) for row in rows[:place])
        if others := [cell.strip() for cell, role in zip(header, roles, strict=True) if cell.strip() and not role]:
            self.notes.append(f"No names were taken from the columns {_quoted(others)}.")
        for line, row in enumerate(rows[place + 1 :], place + 2):
            if len(trimmed(row)) > len(header):
                raise UnreadableTable(f"Row {line} has more cells than the header. Put a name with a comma in quotes.")
            if any(cell.count("\n") > 3 for cell in row):
                raise UnreadableTable(f"Row {line} has a quotation mark that is never closed.")
            if trimmed(row) != trimmed(header):
                self.row(row, roles)
        return True

    def row(self, row: list[str], roles: list[str]) -> None:
        def under(role: str) -> list[str]:
            return [" ".join(cell.split()) for cell, held in zip(row, roles, strict=False) if held == role]

        names = under("name")
        if surname := " ".join(under("last")).strip():
            names = [f"{surname}, {' '.join(under('first') or names)}"]
        if self.kind == Kind.FIRM:
            addresses = [domain for cell in under("address") for domain in _DOMAIN.findall(cell)]
        else:
            addresses = [address for cell in row for address in _ADDRESS.findall(cell)]
        if line := "\t".join(filter(None, [*(names or under("first")), *addresses])):
            self.lines([line])
        else:
            self.left_out.append(" ".join(row))

    def lines(self, lines: Iterable[str]) -> None:
        for line in lines:
            line = _MARKER.sub("", line)
            if all(self.heading(cell) for cell in re.findall(r"[^\W\d][^,;\t|]*", line)):
                self.left_out.append(line)
            else:
                self.entries += self.line(line)
            if len(self.entries) > MOST_ENTRIES:
                raise UnreadableTable(f"A list may have up to {MOST_ENTRIES:,} entries.")

    def line(self, line: str) -> Iterator[Entry]:
        """An address goes with the name before it, or failing that with the first after it."""
        pattern, make = (_DOMAIN, firm) if self.kind == Kind.FIRM else (_ADDRESS, attorney)
        pieces = pattern.split(line)
        if len(pieces) == 1 and _TITLE.search(re.split(r"[,;|\t(]", line.strip(' \t,;|"'))[0]):
            self.left_out.append(line)
            return
        found: list[tuple[str, list[str]]] = []
        loose: list[str] = []
        for place, piece in enumerate(pieces):
            if place % 2:
                (found[-1][1] if found else loose).append(piece.lower())
            else:
                found += ((name, []) for name in (self.firms(piece) if self.kind == Kind.FIRM else self.people(piece)))
        if found:
            found[0][1].extend(loose)
        yield from (make(*each) for each in found or [("", [address]) for address in loose])

    def firms(self, text: str) -> Iterator[str]:
        text = re.sub(rf"({FIRM_ENDING}) *,", r"\1;", re.sub(r"\([^()]*\)", ";", text))
        for name in re.split(r'[;|\t<>"“”]| [-–—] ', text):
            if re.search(r"[^\W\d_]", name):
                yield re.sub(r"^\d+ ?, ?", "", " ".join(name.split()).strip(" ,:()[]'"))

    def people(self, text: str) -> Iterator[str]:
        text = re.sub(r"(?<=[\w.] )\((\w+)\)(?= \w)", r"\1", text)  # Robert (Bob) Smith
        if re.sub(r"\([^()]*\)", "", text).strip(' \t,;"'):
            self.left_out += re.findall(r"\(([^()]*[^\W\d][^()]*)\)", text)
            text = re.sub(r"\([^()]*\)", " ", text)
        cells = [list(self.pieces(cell)) for cell in re.split(r"[;|\t:]| [-–—/] ", text)]
        cells = [cell for cell in cells if cell]
        if len(cells) == 2 and all(len(cell) == 1 for cell in cells) and _is_one_name(cells[0][0]):
            cells = [cells[0] + cells[1]] if _is_one_name(cells[1][0]) else cells
        for pieces in cells:
            yield from _joined(pieces)

    def pieces(self, cell: str) -> Iterator[str]:
        """What stands between commas, without titles and roles."""
        for piece in cell.split(","):
            kept = re.sub(r'["“”<>()[\]*_]|\S*\d\S*', " ", piece)
            if re.search(rf"(?i)\b(?:{_ROLE})\b", kept):
                kept = re.sub(rf"(?i)\b(?:{_ROLE}|{_RANK})\b\.?|&", " ", kept)
                self.left_out += [] if re.search(r"\w", kept) else [piece]
            if re.search(rf"\s{FIRM_ENDING}\s*$", kept):
                self.left_out.append(piece)
                continue
            for part in re.split(r"\s(?:and|&)\s", kept):
                words = [word.strip("'") for word in part.split() if re.search(r"\w", word)]
                if len(words) > LONGEST_NAME:
                    raise UnreadableTable(f"“{' '.join(words)[:80]}” is too long for a name. Put one person on a line.")
                if words := [word for word in words if plain(word) not in HONOURS]:
                    yield " ".join(words)

    def finish(self) -> ScreenList:
        if left_out := [text for line in self.left_out if re.search(r"[^\W\d]", text := " ".join(line.split()))]:
            self.notes.append(f"Left out as a title, heading or remark: {_quoted(left_out)}.")
        if not (entries := [entry for entry in dict.fromkeys(self.entries) if entry.queries]):
            raise UnreadableTable(" ".join([f"It has no {self.kind}.", *self.notes]))
        return ScreenList(entries, self.notes)


def _is_one_name(piece: str) -> bool:
    """As are "van der Berg" and "Jane Q.", but not "J. Doe"."""
    words = [word for word in piece.split() if plain(word) not in PARTICLES]
    return all(re.fullmatch(r"(?:\w\.)+|\w", word) for word in words[1:])


def _joined(pieces: list[str]) -> Iterator[str]:
    """Which commas are those of "Last, First". Three lone names are three people."""
    if len(pieces) == 2 and any(map(_is_one_name, pieces)):
        yield ", ".join(pieces)
    elif len(pieces) % 2 == 0 and all(map(_is_one_name, pieces[::2])):
        yield from map(", ".join, zip(pieces[::2], pieces[1::2], strict=True))
    else:
        yield from (piece for piece in pieces if len(plain(piece)) > 1)


def _quoted(texts: list[str]) -> str:
    texts = list(dict.fromkeys(text.strip(" ,;|")[:100] for text in texts))
    return ", ".join(f"“{text}”" for text in texts[:NAMED]) + (
        f" and {len(texts) - NAMED} more" if texts[NAMED:] else ""
    )
