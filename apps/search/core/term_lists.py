"""A list of search terms, from text or a spreadsheet as people save it. Whatever is left out is named in a note."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from zipfile import BadZipFile, ZipFile

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from apps.ingest.core.tables import SEPARATORS, TITLE_ROWS, UnreadableTable, sample_of, trimmed

MOST_BYTES = 2 << 20
MOST_UNPACKED_BYTES = 30 << 20
MOST_TERMS = 2000
TITLE_LINES = 6  # In a plain list. Further down, "keywords" is a term like any other.

_KIND = r"(?:proposed|agreed|revised|final|boolean|search|list of|plaintiff\S*|defendant\S*) ?"
_HEADER = re.compile(rf"(?:{_KIND})*(?:terms?|key ?words?|quer(?:y|ies)|search(?: ?strings?| syntax))(?: list)?", re.I)
_OTHER_HEADING = re.compile(r"#|(?:no|number|id|item|hits|party|notes?|comments?|status|topic)\.?", re.I)
_TITLE = re.compile(r"\b(?:search (?:terms?|strings)|keywords|(?:proposed|agreed) terms)\b|^exhibit \w\b", re.I)
_SYNTAX = re.compile(r'["“”*!~]|\b(?:AND|OR|NOT)\b|\b(?:w|pre)/\d')
_MARKER = re.compile(r"(?:\(?\d{1,3}(?:\.\d{1,2})*[.)]|#\d{1,3}[.:]?|[-*+–—])(?:\s+|$)|[•◦▪■●○‣·\uf0a7\uf0b7]\s*|o\t")
# These could begin a term, as in "s. 1415" or "3 mile island", so they are markers only where they count from the top.
_COUNTING = (
    (re.compile(r"(\d{1,4})(?:\s*[-–:]\s+|\s+|[.)](?=\D))"), ["1", "2", "3"]),
    (re.compile(r"\(?([a-z]|[ivx]+|[a-z]{2})[.)]\s+", re.I), ["a", "b"]),
    (re.compile(r"\(?([ivxl]+)[.)]\s+", re.I), ["i", "ii"]),
)
_QUOTED = r'"(?:[^"{}]|"")*+"'

Rows = list[list[str]]


@dataclass
class TermList:
    terms: list[str]
    notes: list[str] = field(default_factory=list)


def read_term_file(content: bytes, name: str) -> TermList:
    """Raises UnreadableTable."""
    if len(content) > MOST_BYTES:
        raise UnreadableTable(f"A list of terms may be up to {MOST_BYTES >> 20} MB.")
    if content.startswith((b"PK\3\4", b"\xd0\xcf\x11\xe0")):
        return _from_workbook(content)
    if content.startswith((b"%PDF", b"{\\rtf")):
        raise UnreadableTable("It is not a text, CSV or Excel file. Copy the terms from it and paste them.")
    return read_terms(sample_of(io.BytesIO(content))[0], is_csv=name.lower().endswith((".csv", ".tsv")))


def read_terms(text: str, *, is_csv: bool = False) -> TermList:
    """A term a line, unless a header, a column of numbers or tabs show that it is a table."""
    if "\0" in text:
        raise UnreadableTable("It is not text in UTF-8, UTF-16 or Windows-1252. Save it in UTF-8.")
    text = re.sub(r"\r\n?|[\v\f\u2028\u2029]", "\n", text.replace("\ufeff", ""))
    text = re.sub(r"(?m)\Asep=.$|^```\w*$", "", text)  # Excel's hint of the separator, and Markdown's fences.
    if len(re.findall(r"(?m)^.*\w", text)) > MOST_TERMS + TITLE_ROWS:
        raise _too_many()
    for separator in sorted(filter(text.__contains__, SEPARATORS), key=text.count, reverse=True):
        rows = _split(text, separator, is_csv)
        if (header := _header(rows)) and len(rows[header[0]]) > 1:
            return _below(rows, *header, separator)
        if len(columns := _columns_of_words(rows)) == 1 and _is_regular(rows):
            return _listed(_column(rows, columns[0]))
    rows = _split(text, "\n", is_csv)
    if any("\t" in _MARKER.sub("", cell, 1).strip()[3:] for [cell] in rows):
        return _from_columns(_split(text, "\t", is_csv))
    found = _listed([cell for [cell] in rows])
    if is_csv and len(found.terms) > 1 and all(re.search("[,;]", term) for term in found.terms):
        found.notes.append("Each line was read whole, as one term. If the file has columns, head the terms “Term”.")
    return found


def _split(text: str, separator: str, is_csv: bool) -> Rows:
    """Unlike the csv module, it keeps a quotation mark that belongs to the term, as in: "price cap" AND gas."""
    end, quoted = re.escape(separator) + r"\n", _QUOTED.format("" if is_csv else r"\n")
    pattern = re.compile(rf"(?: *({quoted}) *|([^{end}]*))([{end}])")
    cells = pattern.findall(text + "\n")
    # A program quotes every cell, or only those that need it. Other quotation marks were typed, and mark a phrase.
    by_program = is_csv and not any(re.search(r"[^\W\d]", bare) for _, bare, _ in cells)
    needed = re.compile(r'[",;\t\n]' if is_csv else '"')
    rows: Rows = [[]]
    for in_quotes, bare, after in cells:
        if in_quotes and (by_program or in_quotes == '""' or needed.search(in_quotes[1:-1])):
            in_quotes = in_quotes[1:-1].replace('""', '"')
        rows[-1].append(in_quotes or bare)
        if after == "\n":
            rows.append([])
    return rows[:-1]


def _is_header(cell: str) -> bool:
    return bool(_HEADER.fullmatch(" ".join(re.sub(r"\(s\)|[_:#-]", " ", cell).split())))


def _header(rows: Rows) -> tuple[int, int] | None:
    """The row and column of the terms' heading, in a row of several cells."""
    for place, row in enumerate(rows[:TITLE_ROWS]):
        headings = [column for column, cell in enumerate(row) if _is_header(cell)]
        if headings and sum(bool(cell.strip()) for cell in row) > 1 and not any(map(_SYNTAX.search, row)):
            numbered = any(re.fullmatch(r"[\d\W]+", cell) and re.search(r"\d", cell) for cell in row)
            # In a plain list, "price, terms, conditions" is a term.
            is_prose = row[1].startswith(" ") and not any(map(_OTHER_HEADING.fullmatch, trimmed(row)))
            below = [len(other) > 1 for other in rows[place + 1 :] if trimmed(other)]
            if not numbered and not is_prose and sum(below) * 2 >= len(below):
                return place, headings[0]
    return None


def _below(rows: Rows, header: int, column: int, separator: str) -> TermList:
    width, terms = len(rows[header]), []
    for line, row in enumerate(rows[header + 1 :], header + 2):
        if len(trimmed(row)) > width and separator not in ("", "\t"):
            if column < width - 1:
                raise UnreadableTable(
                    f"Row {line} has more cells than the header. If its term has a “{separator}”, put it in quotes."
                )
            row = [*row[:column], separator.join(row[column:])]
        if trimmed(row) != trimmed(rows[header]):
            terms += row[column : column + 1]
    notes = [f"The terms are those of the column “{rows[header][column].strip()}”."]
    return _checked(_unmarked(terms), notes + _left_out([" ".join(row).strip() for row in rows[:header]]))


def _columns_of_words(rows: Rows) -> list[int]:
    """A row with only its first cell may be a title."""
    filled = [row for row in rows if len(trimmed(row)) > 1] or rows
    columns = {
        column
        for row in filled
        for column, cell in enumerate(row)
        if re.search(r"[^\W\d]", cell) and not re.fullmatch(r"\s*(\(?[a-z][.)]|o)\s*", cell)
    }
    return sorted(columns)


def _is_regular(rows: Rows) -> bool:
    widths = [len(row) for row in rows if trimmed(row)]
    return len(widths) > 1 and len(set(widths)) == 1 and widths[0] > 1


def _column(rows: Rows, column: int) -> list[str]:
    return ["".join(row[column : column + 1] if len(trimmed(row)) > 1 else trimmed(row)) for row in rows]


def _from_columns(rows: Rows) -> TermList:
    if header := _header(rows):
        return _below(rows, *header, "")
    if len(columns := _columns_of_words(rows)) > 1:
        raise UnreadableTable("It has several columns. Head the one that holds the terms “Term”.")
    column = columns[0] if columns else max(len(trimmed(row)) for row in [[""], *rows]) - 1
    numbered = [bool(column > 0 and trimmed(row[:column])) for row in rows]
    return _listed([f"• {cell}" if mark else cell for cell, mark in zip(_column(rows, column), numbered, strict=True)])


def sheets_of(content: bytes) -> dict[str, Rows]:
    """A small workbook's visible sheets that have anything in them."""
    try:
        if content.startswith(b"PK"):
            with ZipFile(io.BytesIO(content)) as archive:
                if sum(member.file_size for member in archive.infolist()) > MOST_UNPACKED_BYTES:
                    raise UnreadableTable("This workbook is too large for a list of terms. Copy them and paste them.")
        sheets = {name: rows for name, rows in _sheets(content) if any(map(trimmed, rows))}
    except (CalamineError, BadZipFile) as error:
        raise UnreadableTable("It is not a workbook that can be read. Copy the terms and paste them.") from error
    if not sheets:
        raise UnreadableTable("It is empty.")
    return sheets


def _from_workbook(content: bytes) -> TermList:
    sheets = sheets_of(content)
    headed = [name for name, rows in sheets.items() if any(_is_header(c) for row in rows[:TITLE_ROWS] for c in row)]
    name = (headed or list(sheets))[0]
    found = _from_columns(sheets[name])
    if len(sheets) > 1:
        found.notes.append(f"Of {len(sheets)} sheets, only “{name}” was read.")
    return found


def _sheets(content: bytes) -> Iterator[tuple[str, Rows]]:
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    for about in book.sheets_metadata:
        if about.visible != SheetVisibleEnum.Visible:
            continue
        if (sheet := book.get_sheet_by_name(about.name, load_merged_cells=False)).start:
            if sheet.height * sheet.width > MOST_BYTES:
                raise _too_many()
            rows = sheet.iter_rows(preserve_errors=True)
            yield about.name, [[f"{c:.15g}" if type(c) is float else str(c) for c in row] for row in rows]


def _listed(lines: list[str]) -> TermList:
    """One column, which may begin with titles and a heading."""
    lines = [line.strip() for line in lines]
    filled = [place for place, line in enumerate(lines) if line]
    terms = _unmarked(lines)
    marked = [place for place in filled if terms[place] != lines[place]]
    first = 0
    for place in filled[:TITLE_LINES]:
        if place in marked or _SYNTAX.search(lines[place]):
            break
        above = [line for line in lines[first:place] if line]
        set_off = not above or not lines[place - 1] or all(" " in line for line in above)
        if (_is_header(lines[place]) and set_off) or (_TITLE.search(lines[place]) and not above):
            first = place + 1
    if marked and len(marked) * 2 >= len(filled) - 1 and filled.index(marked[0]) <= TITLE_LINES:
        lead = lines[first : marked[0]]
        first = first if len(marked) < 2 or any(map(_SYNTAX.search, lead)) else marked[0]
    return _checked(terms[first:], _left_out(lines[:first]))


def _left_out(lines: list[str]) -> list[str]:
    named = ", ".join(f"“{line[:100]}”" for line in lines if line)
    return [f"Left out as a title or heading: {named}. To search for such a line, put it in quotes."] if named else []


def _unmarked(lines: list[str]) -> list[str]:
    lines = [line.strip() for line in lines]
    lines = [line[found.end() :] if (found := _MARKER.match(line)) else line for line in lines]
    for pattern, start in _COUNTING:
        marks = [pattern.match(line) for line in lines]
        if [mark[1].lower() for mark in marks if mark][: len(start)] == start:
            return [line[mark.end() :] if mark else line for line, mark in zip(lines, marks, strict=True)]
    return lines


def _checked(lines: list[str], notes: list[str]) -> TermList:
    terms = [" ".join(line.split()) for line in lines if line.strip(" \t\n,;\u00a0\u200b")]
    if not terms:
        raise UnreadableTable(" ".join(["It has no terms.", *notes]))
    if len(terms) > MOST_TERMS:
        raise _too_many()
    return TermList(terms, notes)


def _too_many() -> UnreadableTable:
    return UnreadableTable(f"A list may have up to {MOST_TERMS:,} terms. Split it.")
