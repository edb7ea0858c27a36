from django.http import StreamingHttpResponse
from django.shortcuts import get_object_or_404

from apps.matters.attachments import attachment
from apps.matters.models import User
from apps.productions.clawback.replacing import zip_of_replacements, zip_of_whole
from apps.productions.models import Clawback


def download_correction(clawback: Clawback, volume: str, *, whole: bool, actor: User) -> StreamingHttpResponse:
    correction = get_object_or_404(clawback.corrections.select_related("volume"), volume__name=volume)
    stream = (zip_of_whole if whole else zip_of_replacements)(correction, actor=actor)
    name = f"{volume}-corrected.zip" if whole else f"{volume}-replacements-{clawback.number}.zip"
    return StreamingHttpResponse(stream, "application/zip", headers=attachment(name))
