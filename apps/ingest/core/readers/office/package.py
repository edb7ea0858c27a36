"""What Word, Excel and PowerPoint files have had in common since 2007 (ECMA-376 part 2): linked parts."""

import posixpath
from collections.abc import Iterator
from typing import NamedTuple
from urllib.parse import unquote

from apps.ingest.core.readers.office.findings import Findings, Section
from apps.ingest.core.readers.office.markup import Archive, Element, all_text, local
from apps.ingest.core.readers.office.objects import add_object
from apps.ingest.core.readers.office.pictures import add_picture

PROPERTIES = {"title": "Title", "creator": "Author", "lastModifiedBy": "Last changed by", "subject": "Subject"}
PROPERTIES |= {"created": "Created", "modified": "Last changed", "lastPrinted": "Last printed", "keywords": "Keywords"}
PROPERTIES |= {"description": "Description", "Company": "Company", "Manager": "Manager"}
HELD_FILES = ("oleObject", "package", "aFChunk", "media", "video", "audio")


class Link(NamedTuple):
    type: str
    part: str


class Package(Archive):
    def __init__(self, data: bytes, found: Findings) -> None:
        super().__init__(data)
        self.found = found
        self._links: dict[str, dict[str, Link]] = {}
        self._taken: set[str] = set()

    def links(self, part: str) -> dict[str, Link]:
        """To other parts, by id. Links to the web are noted as they are met."""
        if part not in self._links:
            folder, name = posixpath.split(part)
            listing = posixpath.join(folder, "_rels", f"{name}.rels")
            links = self._links[part] = {}
            for link in self.xml(listing) if listing in self else ():
                kind, target = link.get("Type", "").rpartition("/")[2], link.get("Target", "")
                if link.get("TargetMode") != "External":
                    path = posixpath.normpath(posixpath.join("/", folder, target.replace("\\", "/"))).lstrip("/")
                    links[link.get("Id", "")] = Link(kind, path if path in self else unquote(path))
                elif kind in ("hyperlink", "oleObject"):
                    self.found.add(Section.LINKS, target)
        return self._links[part]

    def linked(self, part: str, *types: str) -> list[str]:
        parts = {link.part for link in self.links(part).values() if link.type in types and link.part in self}
        return sorted(parts, key=lambda name: (len(name), name))

    def linked_xml(self, part: str, *types: str) -> Iterator[Element]:
        return map(self.xml, self.linked(part, *types))

    def add_properties(self) -> None:
        for properties in self.linked_xml("", "core-properties", "extended-properties", "extendedProperties"):
            for element in properties:
                if name := PROPERTIES.get(local(element.tag)):
                    self.found.describe(name, all_text(element))
        for properties in self.linked_xml("", "custom-properties", "customProperties"):
            for element in properties:
                self.found.describe(f"Property {element.get('name')}", all_text(element))
        if any(name.endswith("/vbaproject.bin") for name in self.parts):
            self.found.describe("Macros", "yes")

    def add_picture(self, part: str, link_id: str) -> None:
        if (link := self.links(part).get(link_id)) and link.part in self and self._is_new(link.part):
            add_picture(self.found, link.part, self.read(link.part))

    def add_held_files(self) -> None:
        """Those that the parts read so far link to, and any that nothing shows."""
        names = [name for part in self._links for name in self.linked(part, *HELD_FILES)]
        names += [
            info.filename
            for name, info in self.parts.items()
            if "/embeddings/" in name and not name.endswith(("/", ".rels"))
        ]
        for name in filter(self._is_new, names):
            add_object(self.found, self.read(name), "" if name.endswith(".bin") else name)

    def _is_new(self, part: str) -> bool:
        new = part.lower() not in self._taken
        self._taken.add(part.lower())
        return new


def link_id(element: Element) -> str:
    keys = (key for key in element.attrib if local(key) in ("id", "embed") and "relationships" in key)
    return element.get(next(keys, "none"), "")
