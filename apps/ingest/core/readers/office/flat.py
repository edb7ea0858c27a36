"""The single XML files that Word and Excel 2003 save, often under the name .doc or .xls."""

import base64

from lxml import etree

from apps.ingest.core.limits import Reason, Unreadable
from apps.ingest.core.readers.office.cells import Concealed, cell_name, header_text
from apps.ingest.core.readers.office.findings import SAVED_PROPERTIES, Findings, Hidden, Section
from apps.ingest.core.readers.office.grid import MAX_CHARACTERS, Grid
from apps.ingest.core.readers.office.markup import Element, all_text, attribute, local, zipped
from apps.ingest.core.readers.office.pictures import add_picture
from apps.ingest.core.readers.office.prose import Prose


def read_word_xml(found: Findings, root: Element) -> None:
    found.kind = "document"
    _add_properties(found, root)
    prose = Prose(found)
    found.body.append(prose.text(root.findall("{*}body")))
    prose.text(root.iterfind(".//{*}pPr/{*}sectPr"))  # The headers of every section but the last.
    prose.note_hidden_runs(root)
    for held in root.iter("{*}binData"):
        name = attribute(held, "name")
        data = base64.b64decode(all_text(held))
        if name.endswith("oledata.mso"):
            found.fail(
                "embedded files", Unreadable(Reason.UNSUPPORTED, "open the document in Word and save it as .docx")
            )
        elif not name.endswith(".mso"):
            add_picture(found, name, data)


def read_excel_xml(found: Findings, root: Element) -> None:
    found.kind = "spreadsheet"
    _add_properties(found, root)
    budget = MAX_CHARACTERS
    for sheet in root.iterfind("{*}Worksheet"):
        name, grid, concealed, column = attribute(sheet, "Name"), Grid(budget), Concealed(), 0
        for element in sheet.iterfind("{*}Table/{*}Column"):
            first = _number(element, "Index", column + 1) - 1
            column = first + 1 + _number(element, "Span")
            if _number(element, "Hidden"):
                concealed.add_columns(first, column - 1)
        for row in sheet.iterfind("{*}Table/{*}Row"):
            grid.row = max(grid.row, _number(row, "Index") - 1)
            for cell in row.iterfind("{*}Cell"):
                grid.column = max(grid.column, _number(cell, "Index") - 1)
                for comment in cell.iterfind("{*}Comment"):
                    place = (name, cell_name(grid.row, grid.column), attribute(comment, "Author"))
                    found.add(Section.COMMENTS, all_text(comment), *place)
                grid.add_cell(_value(cell.find("{*}Data")))
                grid.column += _number(cell, "MergeAcross")
            if grid.end_row() and _number(row, "Hidden"):
                found.hidden.add(Hidden.ROWS)
            grid.row += _number(row, "Span")
        budget = grid.budget
        found.add_sheet(name, grid.rows, hidden="Hidden" in all_text(sheet.find("{*}WorksheetOptions/{*}Visible")))
        if concealed.holds_text(grid.rows):
            found.hidden.add(Hidden.ROWS)
        for margin in sheet.iter("{*}Header", "{*}Footer"):
            found.add(Section.HEADERS, header_text(attribute(margin, "Data")), name)


def package_of(root: Element) -> bytes:
    """Later versions' "XML Document" is the parts of a package, one after another."""
    parts = {}
    for part in root:
        held = part.find("{*}xmlData/*")
        data = base64.b64decode(all_text(part)) if held is None else etree.tostring(held)
        parts[attribute(part, "name").lstrip("/")] = data
    return zipped(parts)


def _add_properties(found: Findings, root: Element) -> None:
    for element in root.iterfind("{*}DocumentProperties/*"):
        if name := SAVED_PROPERTIES.get(local(element.tag).lower()):
            found.describe(name, element.text)


def _number(element: Element, name: str, default: int = 0) -> int:
    return int(attribute(element, name) or default)


def _value(data: Element | None) -> str:
    text, kind = all_text(data), attribute(data, "Type")
    if kind == "DateTime":
        return text[:19].replace("T", " ").removesuffix(" 00:00:00").removeprefix("1899-12-31 ")
    return ("TRUE" if text == "1" else "FALSE") if kind == "Boolean" else text
