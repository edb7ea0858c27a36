"""What can be downloaded about loads and exceptions. Each download is recorded in the audit log."""

from dataclasses import asdict
from typing import Any

from django.http import FileResponse, Http404, HttpResponseBase

from apps.documents.downloads import native_response
from apps.documents.natives import open_stored
from apps.documents.spreadsheets import table_response
from apps.ingest.exceptions import Selection, export_rows
from apps.ingest.models import Load, Replacement
from apps.ingest.tallies import report_rows
from apps.matters.access import Access
from apps.matters.writes import writing


def download_exceptions(access: Access, selection: Selection) -> HttpResponseBase:
    name = "set-aside" if selection.set_aside else "exceptions"
    _audit(access, "exceptions.exported", **{key: value for key, value in asdict(selection).items() if value})
    return table_response(f"{access.matter.slug}-{name}", export_rows(selection.documents(access.matter)), "csv")


def download_report(access: Access, load: Load) -> HttpResponseBase:
    _audit(access, "load.report_exported", load=load.pk)
    return table_response(f"{access.matter.slug}-load-{load.job.created_at:%Y-%m-%d-%H%M}", report_rows(load), "csv")


def download_original(access: Access, replacement: Replacement) -> FileResponse:
    if not replacement.sha256:
        raise Http404
    _audit(access, "document.downloaded", document=replacement.identifier, sha256=replacement.sha256)
    return native_response(open_stored(access.matter, replacement.sha256), replacement.name or "original")


def _audit(access: Access, event: str, **details: Any) -> None:
    with writing(access.matter, access.user) as write:
        write.audit(event, **details)
