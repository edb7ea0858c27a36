"""PowerPoint since 2007: presentations, shows and templates, with macros or without."""

from apps.ingest.core.readers.office.findings import Hidden, Section, has_words
from apps.ingest.core.readers.office.markup import Element, all_text
from apps.ingest.core.readers.office.package import Package, link_id
from apps.ingest.core.readers.office.prose import Prose, chart_texts

MARGINS = ("hdr", "ftr", "dt")


def read_pptx(package: Package, main: str) -> None:
    found = package.found
    people = package.linked_xml(main, "commentAuthors", "authors")
    authors = {author.get("id"): author.get("name", "") for listing in people for author in listing}
    layouts = []
    for number, entry in enumerate(package.xml(main).iterfind("{*}sldIdLst/{*}sldId"), 1):
        part = package.links(main)[link_id(entry)].part
        slide = package.xml(part)
        text = "\n".join([_text(package, part, slide), *dict.fromkeys(filter(None, chart_texts(package, part)))])
        notes = [_text(package, name, package.xml(name)) for name in package.linked(part, "notesSlide")]
        found.add_slide(text, "\n".join(notes), hidden=slide.get("show") in ("0", "false"))
        for comments in package.linked_xml(part, "comments"):
            for comment in comments.iter("{*}cm", "{*}reply"):
                said = all_text(comment.find("{*}text")) or Prose(found).text(comment.findall("{*}txBody"))
                found.add(Section.COMMENTS, said, f"Slide {number}", authors.get(comment.get("authorId"), ""))
        layouts += package.linked(part, "slideLayout")
    masters = [master for layout in layouts for master in package.linked(layout, "slideMaster")]
    for part in dict.fromkeys(layouts + masters):
        # A placeholder there only prompts: "Click to edit".
        for shape in package.xml(part).iter("{*}sp"):
            if _placeholder(shape) in (None, "ftr"):
                found.add(Section.MASTERS, Prose(found).text(shape.findall("{*}txBody")))


def _text(package: Package, part: str, page: Element) -> str:
    found = package.found
    for shape in list(page.iter("{*}sp")):
        role = _placeholder(shape)
        if role in MARGINS:
            found.add(Section.HEADERS, Prose(found).text(shape))
        if role in MARGINS or role == "sldNum":
            shape.clear()
    for properties in page.iterfind(".//{*}cNvPr[@hidden]"):
        shape = [*properties.iterancestors()][1]
        if properties.get("hidden") in ("1", "true") and has_words(Prose(found).text(shape)):
            found.hidden.add(Hidden.TEXT)
    return Prose(found, package, part).text(page.findall("{*}cSld")).strip()


def _placeholder(shape: Element) -> str | None:
    placeholder = shape.find("{*}nvSpPr/{*}nvPr/{*}ph")
    return None if placeholder is None else placeholder.get("type", "body")
