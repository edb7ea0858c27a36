"""OpenDocument text, spreadsheets and presentations (OASIS ODF 1.3), zipped or as one XML file."""

import base64
import re
from collections.abc import Iterable
from urllib.parse import unquote

from lxml import etree

from apps.ingest.core.limits import Reason, Unreadable
from apps.ingest.core.readers.office.cells import Concealed, cell_name
from apps.ingest.core.readers.office.findings import Findings, Hidden, Section, has_words
from apps.ingest.core.readers.office.grid import MAX_CHARACTERS, Grid
from apps.ingest.core.readers.office.markup import Archive, Element, all_text, attribute, local, zipped
from apps.ingest.core.readers.office.objects import add_object
from apps.ingest.core.readers.office.pictures import add_picture

KINDS = {"text": "document", "spreadsheet": "spreadsheet", "presentation": "presentation", "drawing": "presentation"}
PROPERTIES = {"title": "Title", "initial-creator": "Author", "creator": "Last changed by", "subject": "Subject"}
PROPERTIES |= {"creation-date": "Created", "date": "Last changed", "print-date": "Last printed"}
PROPERTIES |= {"keyword": "Keywords", "description": "Description"}
CHARACTERS = {"s": " ", "tab": "\t", "tab-stop": "\t", "line-break": "\n"}
PASSED_OVER = {"tracked-changes", "note-citation", "ruby-text", "notes", "binary-data", "forms", "change-info"}
PASSED_OVER |= {"page-number", "page-count", "sheet-name", "page-thumbnail", "index-title-template"}
MARGINS = [f"{{*}}{edge}{pages}" for edge in ("header", "footer") for pages in ("", "-left", "-first")]
MANIFEST = "{urn:oasis:names:tc:opendocument:xmlns:manifest:1.0}"
_SPACE = re.compile(r"[ \t\r\n]+")


def read_odf(found: Findings, archive: Archive) -> None:
    parts = [archive.xml(name) for name in ("meta.xml", "styles.xml") if name in archive]
    _Document(found, archive, [archive.xml("content.xml"), *parts]).read()


def read_flat_odf(found: Findings, root: Element) -> None:
    _Document(found, None, [root]).read()


class _Document:
    def __init__(self, found: Findings, archive: Archive | None, roots: list[Element]) -> None:
        self.found, self.archive, self.roots = found, archive, roots
        self.hiding_styles = {
            attribute(style, "name")
            for root in roots
            for style in root.iterfind("*/{*}style")
            for properties in style
            if attribute(properties, "display") in ("none", "false") or attribute(properties, "visibility") == "hidden"
        }
        self.changes = {
            attribute(region, "id"): region[0]
            for region in roots[0].iter("{*}changed-region")
            if len(region) and local(region[0].tag) != "format-change"
        }
        self.open_changes: dict[str, bool] = {}  # Whether each deletes.
        self.place: tuple[str, ...] = ()
        self.pictures = True
        self.budget = MAX_CHARACTERS

    def read(self) -> None:
        found = self.found
        for element in (element for root in self.roots for element in root.iterfind("{*}meta/*")):
            name = local(element.tag)
            label = f"Property {attribute(element, 'name')}" if name == "user-defined" else PROPERTIES.get(name)
            if label:
                found.describe(label, element.text)
        body = self.roots[0].find("{*}body/*")
        if body is not None and local(body.tag) == "chart":
            found.kind = "document"
            self._add_chart(body)
            return
        if body is None or local(body.tag) not in KINDS:
            raise Unreadable(Reason.UNSUPPORTED, "it is an OpenDocument file, but not a text, spreadsheet or slides")
        found.kind = KINDS[local(body.tag)]
        if found.kind == "document":
            found.body.append(self._blocks(body))
        for page in body.iterfind("{*}page"):
            self.place = (f"Slide {len(found.body) + 1}",)
            notes = "".join(map(self._blocks, page.iterfind("{*}notes")))
            found.add_slide(self._blocks(page), notes, hidden=attribute(page, "style-name") in self.hiding_styles)
        if found.kind == "spreadsheet":
            self._add_sheets(body)
        self.place, self.pictures = (), False
        for declared in body.iterchildren("{*}header-decl", "{*}footer-decl"):
            found.add(Section.HEADERS, all_text(declared))
        for root in self.roots:
            self._add_masters(root.findall("{*}master-styles/{*}master-page"))

    def _add_masters(self, masters: list[Element]) -> None:
        for master in masters:
            for margin in master.iterchildren(*MARGINS):
                text = self._blocks(margin)
                # Every spreadsheet has styles for "Page 1" and the like, used or not.
                stock = self.found.kind == "spreadsheet" and any(True for _ in margin.iter("{*}date", "{*}file-name"))
                if attribute(margin, "display") != "false" and not stock and text.strip(" /\n") != "Page":
                    self.found.add(Section.HEADERS, text)
            if self.found.kind == "presentation":
                self.found.add(
                    Section.MASTERS, self._blocks(shape for shape in master if not attribute(shape, "class"))
                )

    def _add_sheets(self, body: Element) -> None:
        for table in body.iterfind("{*}table"):
            name, grid, concealed, column = attribute(table, "name"), Grid(self.budget), Concealed(), 0
            space = str(table.tag).removesuffix("table")
            for element in table.iter(f"{space}table-column", f"{space}table-row", f"{space}shapes"):
                if next(element.iterancestors(f"{space}table")) is not table:
                    continue
                hidden = element.get(f"{space}visibility", "visible") != "visible"
                if local(element.tag) == "table-column":
                    first, column = column, column + int(element.get(f"{space}number-columns-repeated", 1))
                    if hidden:
                        concealed.add_columns(first, column - 1)
                elif local(element.tag) == "shapes":
                    self.place = (name,)
                    self.found.add(Section.BOXES, self._blocks(element), name)
                else:
                    for cell in element:
                        grid.add_cell(self._cell(cell, name, grid), int(cell.get(f"{space}number-columns-repeated", 1)))
                    if grid.end_row(int(element.get(f"{space}number-rows-repeated", 1))) and hidden:
                        self.found.hidden.add(Hidden.ROWS)
            self.budget = grid.budget
            self.found.add_sheet(name, grid.rows, hidden=attribute(table, "style-name") in self.hiding_styles)
            if concealed.holds_text(grid.rows):
                self.found.hidden.add(Hidden.ROWS)
        for earlier in body.iterfind("{*}tracked-changes//{*}change-track-table-cell"):
            self.found.hidden.add(Hidden.CHANGES)
            self.found.add(Section.BEFORE, self._blocks(earlier) or attribute(earlier, "value"))

    def _cell(self, cell: Element, sheet: str, grid: Grid) -> str:
        text = ""
        for child in cell:
            if local(child.tag) == "p":
                text += f"{self._inline(child)} "
            else:
                self.place = (sheet, cell_name(grid.row, grid.column))
                self.found.add(Section.BOXES, self._element(child), sheet)
        date = attribute(cell, "date-value").replace("T", " ").removesuffix(" 00:00:00")
        return date or text or attribute(cell, "value")

    def _blocks(self, parent: Iterable[Element]) -> str:
        return "".join(map(self._element, parent))

    def _inline(self, parent: Element) -> str:
        pieces = [self._characters(parent.text)]
        for child in parent:
            pieces += (self._element(child), self._characters(child.tail))
        text = "".join(pieces)
        if self.hiding_styles and attribute(parent, "style-name") in self.hiding_styles and has_words(text):
            self.found.hidden.add(Hidden.TEXT)
        return text

    def _characters(self, text: str | None) -> str:
        text = _SPACE.sub(" ", text) if text else ""
        return self.found.changed(text, deleted=any(self.open_changes.values())) if self.open_changes else text

    def _element(self, element: Element) -> str:
        name, found = local(element.tag), self.found
        if name in ("p", "h"):
            return f"{self._inline(element)}\n"
        if name in CHARACTERS:
            return CHARACTERS[name]
        if name in PASSED_OVER:
            return ""
        if name == "table-row":
            return "\t".join(self._blocks(cell).strip("\n") for cell in element) + "\n"
        if name in ("change", "change-start", "change-end"):
            return self._change(name, attribute(element, "change-id"))
        if name == "annotation":
            said = self._blocks(element.iterchildren("{*}p", "{*}list"))
            found.add(Section.COMMENTS, said, *self.place, all_text(element.find("{*}creator")))
        elif name == "note-body":
            found.add(Section.FOOTNOTES, self._blocks(element))
        elif name == "desc":
            found.add(Section.DESCRIPTIONS, all_text(element))
        elif name == "frame" or (name == "custom-shape" and found.kind == "document"):
            text = self._frame(element)
            if found.kind != "document":
                return text
            found.add(Section.BOXES, text)
        else:
            return self._other(name, element)
        return ""

    def _other(self, name: str, element: Element) -> str:
        if name == "a":
            self.found.add(Section.LINKS, "" if (address := attribute(element, "href")).startswith("#") else address)
        inline = name in ("span", "a", "meta", "ruby-base") or (element.text or "").strip()
        text = self._inline(element) if inline else self._blocks(element)
        if name == "hidden-text" or (name == "section" and attribute(element, "display") == "none"):
            self.found.hidden.add(Hidden.TEXT)
            return text or attribute(element, "string-value")
        return text

    def _change(self, name: str, change_id: str) -> str:
        change = self.changes.get(change_id)
        if name == "change-end":
            self.open_changes.pop(change_id, None)
        elif change is not None and name == "change-start":
            self.open_changes[change_id] = local(change.tag) == "deletion"
        elif change is not None:
            del self.changes[change_id]
            return self.found.changed(self._blocks(change).removesuffix("\n"), deleted=True)
        return ""

    def _frame(self, frame: Element) -> str:
        """It holds one thing, and then perhaps pictures of that thing."""
        first = frame[0] if len(frame) else frame
        name, path = local(first.tag), unquote(attribute(first, "href")).removeprefix("./").rstrip("/")
        data = base64.b64decode(all_text(first.find("{*}binary-data")))
        if self.archive and path in self.archive and (self.pictures or name != "image"):
            data = self.archive.read(path)
        if name == "image" and data and self.pictures:
            extension = attribute(first, "mime-type").rpartition("/")[2] or "png"
            add_picture(self.found, path or f"picture {len(self.found.embedded) + 1}.{extension}", data)
        elif name in ("object", "object-ole", "plugin") and data:
            add_object(self.found, data)
        elif name == "object":
            self._add_inner(first, path)
        return self._blocks(child for child in frame if local(child.tag) not in ("object", "title"))

    def _add_chart(self, chart: Element) -> None:
        for text in chart.iter("{*}p"):
            if attribute(text.getparent(), "value-type") != "float":
                self.found.add(Section.CHARTS, all_text(text), *self.place[:1])

    def _add_inner(self, element: Element, folder: str) -> None:
        """Another OpenDocument, kept as a folder of this one."""
        archive = self.archive if self.archive and f"{folder}/content.xml" in self.archive else None
        root = archive.xml(f"{folder}/content.xml") if archive else element
        body = root.find(".//{*}body/*")
        if body is not None and local(body.tag) == "chart":
            self._add_chart(body)
        elif body is not None and local(body.tag) in KINDS:
            name, kind = f"embedded {len(self.found.embedded) + 1}", local(body.tag)
            if archive:
                self.found.embed(f"{name}.od{kind[0]}", _repacked(archive, folder, kind))
            else:
                self.found.embed(f"{name}.fod{kind[0]}", etree.tostring(element[0]))


def _repacked(archive: Archive, folder: str, kind: str) -> bytes:
    prefix = f"{folder.lower()}/"
    parts = {info.filename[len(prefix) :]: name for name, info in archive.parts.items() if name.startswith(prefix)}
    media_type = f"application/vnd.oasis.opendocument.{kind}"
    manifest = etree.Element(f"{MANIFEST}manifest", nsmap={"manifest": MANIFEST[1:-1]})
    for path in ("/", *filter(None, parts)):
        entry = {f"{MANIFEST}full-path": path, f"{MANIFEST}media-type": media_type if path == "/" else ""}
        etree.SubElement(manifest, f"{MANIFEST}file-entry", entry)
    files = {path: archive.read(name) for path, name in parts.items() if path}
    return zipped({"mimetype": media_type.encode(), "META-INF/manifest.xml": etree.tostring(manifest), **files})
