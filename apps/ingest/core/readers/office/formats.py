"""Tells which office format a file is in, and hands it to the reader of that format."""

import io
import struct
import zipfile
import zlib

from lxml import etree
from olefile import OleFileIO
from python_calamine import CalamineError

from apps.ingest.core.aids import Aids
from apps.ingest.core.containers import IWORK_PART
from apps.ingest.core.limits import Reason, Unreadable
from apps.ingest.core.readers.office import compound, encryption, flat, objects, odf, pictures
from apps.ingest.core.readers.office.doc import read_doc
from apps.ingest.core.readers.office.docx import read_docx
from apps.ingest.core.readers.office.findings import Findings
from apps.ingest.core.readers.office.markup import local, parse
from apps.ingest.core.readers.office.package import Package
from apps.ingest.core.readers.office.ppt import read_ppt
from apps.ingest.core.readers.office.pptx import read_pptx
from apps.ingest.core.readers.office.xls import read_xls
from apps.ingest.core.readers.office.xlsx import read_xlsx
from apps.ingest.core.readers.reading import Reading

DAMAGE = (OSError, EOFError, ValueError, LookupError, struct.error, zlib.error, zipfile.BadZipFile)
# By the stream that holds the document, and by the folder of the main part.
OLD = {"WordDocument": ("document", read_doc), "PowerPoint Document": ("presentation", read_ppt)}
OLD |= {"Workbook": ("spreadsheet", read_xls), "Book": ("spreadsheet", read_xls)}
NEW = {"word": ("document", read_docx), "xl": ("spreadsheet", read_xlsx), "ppt": ("presentation", read_pptx)}
FLAT = {"wordDocument": flat.read_word_xml, "Workbook": flat.read_excel_xml, "document": odf.read_flat_odf}
OTHERS = {"VisioDocument": "a Visio drawing", "Quill": "a Publisher file", "Props": "a Project file"}
OTHERS |= {"visio": "a Visio drawing", "PerfectOffice_MAIN": "a WordPerfect document", "Catalog": "a thumbnail cache"}


def read_any(data: bytes, aids: Aids) -> Reading:
    """What was read before a failure is kept with it."""
    found = Findings()
    try:
        if data.startswith(compound.SIGNATURE):
            _read_compound(found, data, aids)
        elif data.startswith(b"PK"):
            _read_zip(found, data, aids)
        elif pictures.is_metafile(data):
            pictures.read_metafile(found, data)
        elif local((root := parse(data)).tag) == "package":
            _read_zip(found, flat.package_of(root), aids)
        else:
            FLAT[local(root.tag)](found, root)
    except Unreadable as error:
        return found.reading(error)
    except (*DAMAGE, etree.XMLSyntaxError, CalamineError) as error:
        return found.reading(Unreadable(Reason.CORRUPT, f"it is damaged or cut short; ask for another copy ({error})"))
    return found.reading()


def _read_compound(found: Findings, data: bytes, aids: Aids) -> None:
    file = OleFileIO(io.BytesIO(data))
    if file.exists("EncryptedPackage"):
        _read_zip(found, encryption.decrypt(file, data, aids), aids)
        return
    codec = compound.add_properties(found, file)
    if file.exists("PP97_DUALSTORAGE"):  # Saved for both PowerPoint 95 and 97.
        file = OleFileIO(io.BytesIO(compound.write_compound(compound.tree_of(file, "PP97_DUALSTORAGE"))))
    if file.exists("PersistentStorage Directory"):
        raise Unreadable(Reason.UNSUPPORTED, "it is from PowerPoint 95; save it in a newer format")
    main = next(filter(file.exists, OLD), None)
    if main is None:
        if file.exists(objects.PACKAGED):
            objects.add_storage(found, file)
            return
        raise _unsupported(next(filter(file.exists, OTHERS), ""))
    found.kind, read = OLD[main]
    document = compound.stream(file, main)
    if encryption.is_encrypted(file, document):
        file = OleFileIO(io.BytesIO(encryption.decrypt(file, data, aids)))
        document = compound.stream(file, main)
    read(found, file, document, codec)


def _read_zip(found: Findings, data: bytes, aids: Aids) -> None:
    package = Package(data, found)
    if "mimetype" in package and "_rels/.rels" not in package:
        media_type = package.read("mimetype").decode(errors="replace").rpartition(".")[2]
        found.kind = odf.KINDS.get(media_type.partition("-")[0], "unknown")
        odf.read_odf(found, encryption.decrypt_odf(package, aids))
        return
    if IWORK_PART in package:
        raise Unreadable(Reason.UNSUPPORTED, "it is from Pages, Numbers or Keynote; export it in an Office format")
    package.add_properties()
    main = next((link.part for link in package.links("").values() if link.type in ("officeDocument", "document")), "")
    folder = main.partition("/")[0].lower()
    if folder not in NEW:
        raise _unsupported(folder)
    found.kind, read = NEW[folder]
    try:
        read(package, main)
    finally:
        package.add_held_files()


def _unsupported(mark: str) -> Unreadable:
    what = OTHERS.get(mark, "in one of Microsoft's container formats, but not from Word, Excel or PowerPoint")
    return Unreadable(Reason.UNSUPPORTED, f"it is {what}")
