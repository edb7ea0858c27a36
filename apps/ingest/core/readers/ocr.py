"""Reading the words in a picture, with the tesseract program."""

import io
import os
import re
import subprocess
from typing import TYPE_CHECKING

from apps.ingest.core.limits import Reason, Unreadable

if TYPE_CHECKING:
    from PIL.Image import Image

DPI = 300
# In a photograph tesseract finds stray marks. One real word, or a few ideographs, shows that there is writing.
_WRITING = re.compile(r"[^\W_]{3}|[\u3040-\u9fff\uac00-\ud7af] ?[\u3040-\u9fff\uac00-\ud7af]")


def recognise(page: "Image") -> str:
    text = tesseract(page).replace("\f", "").strip()
    return text if _WRITING.search(text) else ""


def tesseract(page: "Image", *options: str) -> str:
    darkest, lightest = (grey := page.convert("L")).getextrema()
    if darkest == lightest:
        return ""
    picture = io.BytesIO()
    grey.save(picture, "PPM")
    languages = os.environ.get("REVIEWPLATFORM_OCR_LANGUAGES") or "eng"
    # Mode 1 also turns a page that was scanned sideways or upside down.
    command = ["tesseract", "stdin", "stdout", "-l", languages, "--psm", "1", *options]
    try:
        # Files are read side by side already, and tesseract's own threads would only compete.
        environment = os.environ | {"OMP_THREAD_LIMIT": "1"}
        done = subprocess.run(command, input=picture.getvalue(), capture_output=True, env=environment)
    except FileNotFoundError as error:
        advice = "it needs OCR: install tesseract (on Debian, the package tesseract-ocr), then retry"
        raise Unreadable(Reason.MISSING_PROGRAM, advice) from error
    complaint = done.stderr.decode(errors="replace")
    # With one language of several missing it goes on, and would misread that language without a word.
    if lacking := re.search(r"Failed loading language '(?!osd')(.*)'", complaint):
        raise Unreadable(Reason.MISSING_PROGRAM, f"install tesseract's language {lacking[1]!r}, then retry")
    if done.returncode:
        raise Unreadable(Reason.CORRUPT, f"OCR failed: {complaint.strip()[-200:]}")
    return done.stdout.decode(errors="replace")
