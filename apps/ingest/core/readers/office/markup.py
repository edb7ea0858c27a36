"""XML, and the zip files that newer office formats keep it in."""

import io
import zipfile

from lxml import etree

from apps.ingest.core.limits import MAX_EXPANSION, MAX_FILE_BYTES, MEMBER_BYTES, Allowance, Reason, Unreadable

Element = etree._Element
FREE_PART_BYTES = 16 << 20  # A part takes many times its size once parsed, so it is allowed less than an archive.
_PARSER = etree.XMLParser(resolve_entities=False, huge_tree=True, remove_comments=True, remove_pis=True)


def parse(data: bytes) -> Element:
    return etree.fromstring(data.lstrip(), _PARSER)


def local(name: object) -> str:
    """Names are compared without their namespaces, which differ between the versions of each format."""
    return name.rpartition("}")[2] if isinstance(name, str) else ""


def attribute(element: Element | None, name: str) -> str:
    return next((value for key, value in element.items() if local(key) == name), "") if element is not None else ""


def all_text(element: Element | None) -> str:
    return "".join(element.itertext()) if element is not None else ""


class Archive:
    def __init__(self, data: bytes) -> None:
        self.data = data
        self.zip = zipfile.ZipFile(io.BytesIO(data))
        self.parts = {info.filename.replace("\\", "/").lstrip("/").lower(): info for info in self.zip.infolist()}
        # zipfile gives no more than a member declares, so the sum bounds the whole before anything is unpacked.
        Allowance(len(data)).spend(sum(MEMBER_BYTES + info.file_size for info in self.zip.infolist()))
        for name, info in self.parts.items():
            if name.endswith((".xml", ".rels")):
                check_part(info.file_size, info.compress_size)

    def __contains__(self, name: str) -> bool:
        return name.lower() in self.parts

    def read(self, name: str) -> bytes:
        if name not in self:
            raise Unreadable(Reason.CORRUPT, f"its part {name} is missing")
        info = self.parts[name.lower()]
        if info.file_size > MAX_FILE_BYTES:
            raise Unreadable(Reason.OVER_A_LIMIT, f"its part {name} is larger than {MAX_FILE_BYTES >> 20} MB")
        with self.zip.open(info) as part:
            return part.read(info.file_size + 1)

    def xml(self, name: str) -> Element:
        return parse(self.read(name))


def check_part(size: int, packed_size: int) -> None:
    if size > FREE_PART_BYTES + MAX_EXPANSION * packed_size:
        raise Unreadable(Reason.OVER_A_LIMIT, f"it expands to more than {MAX_EXPANSION} times its size")


def zipped(files: dict[str, bytes]) -> bytes:
    """Always the same bytes for the same files."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data)
    return buffer.getvalue()
