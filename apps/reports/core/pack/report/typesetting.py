"""The report as a PDF. The same contents give the same bytes, wherever only typst's own fonts are needed."""

import hashlib
import json
import platform
import re
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

BEYOND_OWN_FONTS = re.compile(r"[^\x00-\u052f\u2000-\u206f\u20ac\u2212]")  # Latin, Greek, Cyrillic and punctuation.


def typeset(contents: dict[str, Any], fingerprint: str) -> bytes:
    import typst

    data = json.dumps(contents, ensure_ascii=False)
    with TemporaryDirectory() as folder:  # So that there is no other file for it to read.
        template = Path(folder, "report.typ")
        template.write_bytes(_template())
        pdf = typst.compile(
            template,
            sys_inputs={"contents": data, "fingerprint": fingerprint},
            ignore_system_fonts=not BEYOND_OWN_FONTS.search(data),
        )
    assert isinstance(pdf, bytes)
    return pdf


def typesetting_of(contents: dict[str, Any]) -> str:
    """A digest of all that decides the PDF's bytes. It is empty if they depend on the machine's fonts too."""
    data = json.dumps(contents, ensure_ascii=False)
    if BEYOND_OWN_FONTS.search(data):
        return ""
    return hashlib.sha256(f"{version('typst')} {platform.machine()} {data}".encode() + _template()).hexdigest()


def _template() -> bytes:
    return files(__package__).joinpath("report.typ").read_bytes()
