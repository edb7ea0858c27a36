"""All the ways in which the other side could read what it is given."""

import email
import io
import os
import subprocess
import zipfile
from collections import defaultdict

import numpy as np
from PIL import Image
from pypdf import PdfReader
from pypdf.generic import StreamObject

DPI = 150


def tool(*command, given):
    one_thread = os.environ | {"OMP_THREAD_LIMIT": "1"}
    return subprocess.run(command, input=given, capture_output=True, check=True, env=one_thread).stdout


class Haul:
    """What each means reads in a file, and in the files that are inside it."""

    def __init__(self, data):
        self.read, self._pictures, self._pdfs = defaultdict(list), [], []
        self.add(data)

    def add(self, data, means="bytes"):
        self.read[means].append(data)
        self.read["UTF-16"] += [data[start:].decode("utf-16-le", "ignore").encode() for start in (0, 1)]
        if data.startswith(b"PK\x03\x04"):
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                inner = "zipped XML" if "[Content_Types].xml" in archive.namelist() else means
                for name in archive.namelist():
                    self.add(archive.read(name), inner)
        elif data.startswith(b"%PDF"):
            self._add_pdf(data)
        elif data.startswith((b"II*\0", b"\xff\xd8")):
            self._pictures.append(Image.open(io.BytesIO(data)))
        elif b"\nMIME-Version:" in data:
            for part in email.message_from_bytes(data).walk():
                if part["Content-Transfer-Encoding"] == "base64":
                    self.add(part.get_payload(decode=True), "MIME")

    def means_finding(self, word):
        return {means for means, found in self.read.items() if any(word.encode() in each.lower() for each in found)}

    def with_ocr(self):
        """Their lines are pasted into one picture, since a blank page costs as much to read as a full one."""
        drawn = [page for pdf in self._pdfs for page in _pages_of(pdf)]
        strips = [_lines_of(picture) for picture in (*self._pictures, *drawn)]
        width = max(strip.shape[1] for strip in strips)
        sheet = np.vstack(
            [np.pad(each, ((20, 20), (0, width - each.shape[1])), constant_values=255) for each in strips]
        )
        Image.fromarray(sheet).save(file := io.BytesIO(), "PPM")
        self.read["OCR"].append(tool("tesseract", "-", "-", "--psm", "6", "--dpi", str(DPI), given=file.getvalue()))
        return self

    def _add_pdf(self, data):
        reader = PdfReader(io.BytesIO(data))
        for each in map(reader.get_object, [*reader.xref[0], *reader.xref_objStm]):
            self.read["PDF objects"].append(str(each).encode())
            if isinstance(each, StreamObject) and "/Width" not in each:
                self.add(each.get_data(), "PDF streams")
        self.read["pdftotext"].append(tool("pdftotext", "-", "-", given=data))
        self._pdfs.append(data)


def _pages_of(pdf):
    pages = tool("pdftoppm", "-gray", "-r", str(DPI), "-", given=pdf)
    while pages:
        yield (page := Image.open(io.BytesIO(pages)))
        pages = pages[page.tile[0].offset + page.width * page.height :]


def _lines_of(picture):
    grey = np.array(picture.convert("L").reduce(round(picture.info.get("dpi", [DPI])[0] / DPI)))
    inked = (grey < 128).any(axis=1)
    return grey[np.convolve(inked, np.ones(21), "same") > 0]
