"""Volumes and overlays as responses. The functions that they call refuse and audit."""

from django.http import FileResponse, StreamingHttpResponse

from apps.matters.access import Access
from apps.matters.attachments import attachment
from apps.productions.models import Overlay, Volume
from apps.productions.volumes.overlays import open_overlay
from apps.productions.volumes.packing import open_file, zip_of

BYTES = "application/octet-stream"


def download_volume(access: Access, volume: Volume, path: str = "") -> StreamingHttpResponse:
    """All of it as a zip, or the one file at `path` in its manifest."""
    if path:
        file = open_file(volume, path, actor=access.user)
        return FileResponse(file, as_attachment=True, filename=path.rpartition("/")[2], content_type=BYTES)
    name = f"{volume}.zip" if volume.state == Volume.State.FINAL else f"{volume}-staged.zip"
    return StreamingHttpResponse(
        zip_of(volume, actor=access.user), content_type="application/zip", headers=attachment(name)
    )


def download_overlay(access: Access, overlay: Overlay) -> FileResponse:
    file = open_overlay(overlay, actor=access.user)
    return FileResponse(file, as_attachment=True, filename=f"{overlay}.dat", content_type=BYTES)
