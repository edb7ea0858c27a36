"""What can be downloaded about loads and exceptions. Each download is recorded in the audit log."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from typing import Any

from django.http import FileResponse, Http404, StreamingHttpResponse

from apps.documents.exporting import inert
from apps.documents.natives import open_stored
from apps.ingest.exceptions import Selection, export_rows
from apps.ingest.models import Load, Replacement
from apps.ingest.tallies import report_rows
from apps.matters.access import Access
from apps.matters.writes import writing


def download_exceptions(access: Access, selection: Selection) -> StreamingHttpResponse:
    name = "set-aside" if selection.set_aside else "exceptions"
    _audit(access, "exceptions.exported", **{key: value for key, value in asdict(selection).items() if value})
    return _csv(f"{access.matter.slug}-{name}", export_rows(selection.documents(access.matter)))


def download_report(access: Access, load: Load) -> StreamingHttpResponse:
    _audit(access, "load.report_exported", load=load.pk)
    return _csv(f"{access.matter.slug}-load-{load.pk}", report_rows(load))


def download_original(access: Access, replacement: Replacement) -> FileResponse:
    if not replacement.sha256:
        raise Http404
    _audit(access, "document.downloaded", document=replacement.identifier, sha256=replacement.sha256)
    name = re.sub(r"[\x00-\x1f\x7f/\\]", "_", replacement.name or "original")
    native = open_stored(access.matter, replacement.sha256)
    return FileResponse(native, as_attachment=True, filename=name, content_type="application/octet-stream")


def _audit(access: Access, event: str, **details: Any) -> None:
    with writing(access.matter, access.user) as write:
        write.audit(event, **details)


def _csv(name: str, rows: Iterable[list[Any]]) -> StreamingHttpResponse:
    headers = {"Content-Disposition": f'attachment; filename="{name}.csv"'}
    return StreamingHttpResponse(_lines(rows), content_type="text/csv; charset=utf-8", headers=headers)


def _lines(rows: Iterable[list[Any]]) -> Iterator[str]:
    out = io.StringIO()
    out.write("\ufeff")  # Without it, Excel takes the file for the local code page.
    writer = csv.writer(out, quoting=csv.QUOTE_ALL)
    for row in rows:
        writer.writerow(inert(str(cell)) for cell in row)
        if out.tell() > 1 << 16:
            yield out.getvalue()
            out.seek(0)
            out.truncate()
    yield out.getvalue()
