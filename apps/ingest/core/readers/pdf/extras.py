"""What a PDF holds beside its pages' own text: comments, filled-in forms and attached files."""

import ctypes
import html
import re
from typing import Any

from pypdfium2 import PdfAttachment, PdfDocument, PdfiumError, PdfPage, raw

from apps.ingest.core.blobs import Blob
from apps.ingest.core.containers import File
from apps.ingest.core.limits import Reason, Unreadable


class Extras:
    def __init__(self, pdf: PdfDocument) -> None:
        self.pdf = pdf
        self.has_comments = False
        pdf.init_forms()
        self.attachments = [_attached(pdf.get_attachment(index)) for index in range(pdf.count_attachments())]

    def of_page(self, page: PdfPage) -> str:
        """The text of the page's annotations. Files attached to it join `attachments`."""
        lines = []
        for index in range(raw.FPDFPage_GetAnnotCount(page)):
            if annotation := raw.FPDFPage_GetAnnot(page, index):
                lines.append(self._text_of(annotation))
                raw.FPDFPage_CloseAnnot(annotation)
        return "\n".join(filter(None, lines)).replace("\r\n", "\n").replace("\r", "\n")

    def form_data(self) -> list[str]:
        """The answers in an XFA form, whose pages say only that another program is needed to show it."""
        for index in range(raw.FPDF_GetXFAPacketCount(self.pdf)):
            size = ctypes.c_ulong()
            raw.FPDF_GetXFAPacketContent(self.pdf, index, None, 0, size)
            packet = ctypes.create_string_buffer(size.value)
            raw.FPDF_GetXFAPacketContent(self.pdf, index, packet, size.value, size)
            if data := re.search(r"(?s)<xfa:data[\s>].*</xfa:data\s*>", packet.raw.decode(errors="replace")):
                answers = re.findall(r"<([\w.:-]+)[^<>]*>\s*([^<\s][^<]*)", data[0])
                return ["\n".join(f"{name}: {html.unescape(value.strip())}" for name, value in answers)]
        return []

    def _text_of(self, annotation: Any) -> str:
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        if kind == raw.FPDF_ANNOT_WIDGET and self.pdf.formenv:
            value = _string(raw.FPDFAnnot_GetFormFieldValue, self.pdf.formenv, annotation)
            name = _string(raw.FPDFAnnot_GetFormFieldName, self.pdf.formenv, annotation)
            return f"{name}: {value}" if value not in ("", "Off") else ""
        if kind == raw.FPDF_ANNOT_FILEATTACHMENT and (attached := raw.FPDFAnnot_GetFileAttachment(annotation)):
            file = _attached(PdfAttachment(attached, self.pdf))
            if file not in self.attachments:
                self.attachments.append(file)
        comment = _string(raw.FPDFAnnot_GetStringValue, annotation, b"Contents")
        if not comment or kind in (raw.FPDF_ANNOT_LINK, raw.FPDF_ANNOT_POPUP):
            return ""
        self.has_comments = True
        author = _string(raw.FPDFAnnot_GetStringValue, annotation, b"T")
        return f"[Comment{' by ' if author else ''}{author}: {comment}]"


def _attached(attachment: PdfAttachment) -> File:
    name = re.split(r"[/\\]", attachment.get_name())[-1] or "attachment"
    try:
        return File(name, Blob.of(bytes(attachment.get_data())))
    except PdfiumError:
        return File(name, None, str(Unreadable(Reason.CORRUPT, "the PDF names this attachment but does not hold it")))


def _string(getter: Any, *arguments: Any) -> str:
    """PDFium's getters give a string's size when called without a buffer."""
    buffer = ctypes.create_string_buffer(size := getter(*arguments, None, 0))
    getter(*arguments, ctypes.cast(buffer, ctypes.POINTER(raw.FPDF_WCHAR)), size)
    return buffer.raw.decode("utf-16-le", errors="replace").strip("\0").strip()
