"""What decides how a page comes out on this machine. Only a machine with the same may image for it."""

import hashlib
import shutil
from functools import cache
from importlib.metadata import version
from pathlib import Path

LIBRARIES = ("pillow", "pypdfium2", "typst")
PROGRAMS = ("soffice", "tesseract")


@cache
def outfit() -> str:
    import typst

    programs = [Path(found).stat().st_size if (found := shutil.which(name)) else None for name in PROGRAMS]
    code = [
        path.read_bytes() for path in sorted(Path(__file__).parents[1].rglob("*")) if path.suffix in (".py", ".typ")
    ]
    parts = (list(map(version, LIBRARIES)), programs, sorted(typst.Fonts().families()), code)
    return hashlib.sha256(repr(parts).encode()).hexdigest()
