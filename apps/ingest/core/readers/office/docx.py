"""Word since 2007: documents and templates, with macros or without."""

from apps.ingest.core.readers.office.findings import Section
from apps.ingest.core.readers.office.markup import attribute, parse
from apps.ingest.core.readers.office.package import Package
from apps.ingest.core.readers.office.prose import Prose, chart_texts, is_on


def read_docx(package: Package, main: str) -> None:
    found = package.found
    styles = _hiding_styles(package, main)
    margins = package.linked(main, "header", "footer")
    for part in (main, *package.linked(main, "footnotes", "endnotes", "comments"), *margins):
        root = package.xml(part)
        prose = Prose(found, package, part, styles, pictures=part not in margins)
        found.body.append(prose.text([root]))  # The other parts' text goes to its sections, leaving nothing here.
        prose.note_hidden_runs(root)
        for text in chart_texts(package, part):
            found.add(Section.CHARTS, text)


def _hiding_styles(package: Package, main: str) -> set[str]:
    sheets = (data for data in map(package.read, package.linked(main, "styles")) if b"vanish" in data)
    marks = (mark for data in sheets for mark in parse(data).iter("{*}vanish") if is_on(mark))
    return {attribute(style, "styleId") for mark in marks for style in mark.iterancestors("{*}style")}
