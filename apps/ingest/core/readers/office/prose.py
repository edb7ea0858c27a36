"""The text of WordprocessingML and DrawingML, which name their paragraphs, runs and tables alike."""

from collections.abc import Iterable, Set
from dataclasses import dataclass, replace

from apps.ingest.core.readers.office.findings import Findings, Hidden, Section, has_words
from apps.ingest.core.readers.office.markup import Element, all_text, attribute, local
from apps.ingest.core.readers.office.package import Package, link_id

CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Properties hold no text, but tab stops look like tabs. The rest are readings of Japanese, and raw data.
PASSED_OVER = {
    "pPr",
    "rPr",
    "tblPr",
    "tblGrid",
    "tcPr",
    "trPr",
    "lstStyle",
    "bodyPr",
    "rt",
    "rPh",
    "binData",
    "fldData",
}
CHANGES = {"ins": False, "moveTo": False, "del": True, "moveFrom": True, "Word.Insertion": False, "Word.Deletion": True}
# Word 2003's XML has these in the body; later versions keep them in parts of their own.
ASIDES = {"txbxContent": Section.BOXES, "hdr": Section.HEADERS, "ftr": Section.HEADERS}
ASIDES |= {"footnote": Section.FOOTNOTES, "endnote": Section.FOOTNOTES}
SPECIAL = {*CHARACTERS, *CHANGES, *ASIDES, "AlternateContent", "annotation", "comment", "tr", "object", "oleObj"}
SPECIAL |= {"blip", "imagedata", "textpath", "docPr", "cNvPr", "instrText", "fldSimple", "ddList", "hlink"}


@dataclass(slots=True)
class Prose:
    found: Findings
    package: Package | None = None
    part: str = ""
    hiding_styles: Set[str] = frozenset()
    pictures: bool = True
    deleted: bool | None = None  # None outside a tracked change.

    def text(self, parent: Iterable[Element]) -> str:
        pieces = []
        for element in parent:
            name = local(element.tag)
            if name == "t" or name == "delText":
                text = element.text or ""
                pieces.append(text if self.deleted is None else self.found.changed(text, deleted=self.deleted))
            elif name in PASSED_OVER:
                continue
            elif name == "p":
                pieces += (self.text(element), "\n")
            elif name in SPECIAL:
                pieces.append(self._special(name, element))
            elif len(element):
                pieces.append(self.text(element))
        return "".join(pieces)

    def note_hidden_runs(self, root: Element) -> None:
        styles = ("{*}rStyle", "{*}pStyle") if self.hiding_styles else ()
        for mark in root.iter("{*}vanish", *styles):
            hides = is_on(mark) if local(mark.tag) == "vanish" else attribute(mark, "val") in self.hiding_styles
            owner = next(mark.iterancestors("{*}r", "{*}p", "{*}pPr"), None) if hides else None
            if owner is not None and local(mark.tag) == "pStyle":
                owner = owner.getparent()
            if owner is not None and any(has_words(text.text or "") for text in owner.iter("{*}t")):
                self.found.hidden.add(Hidden.TEXT)
                return

    def _special(self, name: str, element: Element) -> str:
        if name in CHARACTERS:
            return CHARACTERS[name]
        if name == "tr":
            return "\t".join(self._cells(element)) + "\n"
        if name == "AlternateContent":  # Each choice says the same, for another version of Office.
            is_emoji = element.find("*/{*}symEx") is not None  # Only the last choice has it as text.
            return "".join(map(self.text, element[-1:] if is_emoji else element[:1]))
        if name == "annotation":
            name = attribute(element, "type")
        if name in CHANGES:
            return replace(self, deleted=self.deleted or CHANGES[name]).text(element)
        if name in ("object", "oleObj"):  # Its picture is a preview.
            return replace(self, pictures=False).text(element)
        if name in ("fldSimple", "hlink"):
            self.found.add_links(attribute(element, "instr"))
            self.found.add(Section.LINKS, attribute(element, "dest"))
            return self.text(element)
        if name == "ddList":
            chosen = int(attribute(element.find("{*}result"), "val") or 0)
            return "".join(attribute(entry, "val") for entry in element.findall("{*}listEntry")[chosen : chosen + 1])
        self._set_apart(name, element)
        return ""

    def _cells(self, row: Element) -> list[str]:
        return [
            cell.strip("\n") for cell in (self.text([child]) for child in row if local(child.tag) not in PASSED_OVER)
        ]

    def _set_apart(self, name: str, element: Element) -> None:
        found = self.found
        if name in ASIDES:
            found.add(ASIDES[name], self.text(element))
        elif name in ("comment", "Word.Comment"):
            found.add(Section.COMMENTS, self.text(element), attribute(element, "author"))
        elif name == "instrText":
            found.add_links(element.text or "")
        elif name == "textpath":  # WordArt, which is how a watermark is made.
            found.add(Section.BOXES, element.get("string", ""))
        elif name in ("docPr", "cNvPr"):
            found.add(Section.DESCRIPTIONS, element.get("descr", ""))
        elif name in ("blip", "imagedata") and self.package and self.pictures:
            self.package.add_picture(self.part, link_id(element))


def is_on(switch: Element) -> bool:
    return attribute(switch, "val") not in ("0", "false", "off")


def chart_texts(package: Package, part: str) -> list[str]:
    """The titles and labels of the charts and diagrams that `part` shows."""
    texts = []
    for name in package.linked(part, "chart", "chartEx", "diagramData"):
        for root in (package.xml(name), *package.linked_xml(name, "chartUserShapes")):
            for element in root.iter("{*}p", "{*}strCache", "{*}strLit", "{*}lvl", "{*}tx", "{*}txData"):
                if local(element.tag) == "p":
                    texts.append(Prose(package.found).text(element))
                elif element.get("formatCode") is None:  # Else it is a list of numbers.
                    texts += map(all_text, element.iterchildren("{*}pt", "{*}v"))
    return [text.strip() for text in texts]
