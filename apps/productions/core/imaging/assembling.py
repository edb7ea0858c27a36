"""A PDF written from nothing but pictures and the words in them, so that nothing else can be in it."""

import io
import zlib
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from apps.productions.core.imaging.pages import DPI
from apps.productions.core.imaging.pictures import group4, jpeg, simplest
from apps.productions.core.imaging.pool import still_working
from apps.productions.core.imaging.source import Word
from apps.productions.core.imaging.wrapping import is_right_to_left

if TYPE_CHECKING:
    from PIL.Image import Image

CODES = 200  # In each font. A page with more different characters has several.
ADVANCE, ASCENT, DESCENT = 0.5, 0.8, 0.2


class Sheet(NamedTuple):
    picture: "Image"
    words: Sequence[Word] = ()
    dpi: float = DPI


def pdf_of(sheets: Iterable[Sheet]) -> bytes:
    """A page for each. The words are invisible, and are there to be searched and selected."""
    file = _File()
    tree, kids = file.reserve(), []
    for picture, words, dpi in sheets:
        width, height = picture.width * 72 / dpi, picture.height * 72 / dpi
        characters = list(dict.fromkeys("".join(word.text for word in words) + " ")) if words else []
        fonts = [_font(file, characters[start : start + CODES]) for start in range(0, len(characters), CODES)]
        content = f"q {width:.3f} 0 0 {height:.3f} 0 0 cm /Page Do Q\n{_text(words, characters, width, height)}"
        named = " ".join(f"/F{index} {font} 0 R" for index, font in enumerate(fonts))
        page = (
            f"/Type /Page /Parent {tree} 0 R /MediaBox [0 0 {width:.3f} {height:.3f}] "
            f"/Resources << /XObject << /Page {_picture(file, picture)} 0 R >> /Font << {named} >> >> "
            f"/Contents {file.add('/Filter /FlateDecode', zlib.compress(content.encode()))} 0 R"
        )
        kids.append(f"{file.add(page)} 0 R")
        still_working()
    file.add(f"/Type /Pages /Count {len(kids)} /Kids [{' '.join(kids)}]", number=tree)
    return file.finish(file.add(f"/Type /Catalog /Pages {tree} 0 R"))


class _File:
    """ISO 32000-1, 7.5."""

    def __init__(self) -> None:
        self._out, self._offsets = io.BytesIO(), list[int]()
        self._out.write(b"%PDF-1.4\n%\xe2\xe3\xcf\xd3\n")

    def reserve(self) -> int:
        self._offsets.append(0)
        return len(self._offsets)

    def add(self, entries: str, stream: bytes | None = None, *, number: int = 0) -> int:
        number = number or self.reserve()
        self._offsets[number - 1] = self._out.tell()
        if stream is None:
            self._out.write(f"{number} 0 obj\n<< {entries} >>\nendobj\n".encode())
        else:
            start = f"{number} 0 obj\n<< {entries} /Length {len(stream)} >>\nstream\n"
            self._out.writelines([start.encode(), stream, b"\nendstream\nendobj\n"])
        return number

    def finish(self, root: int) -> bytes:
        size, table = len(self._offsets) + 1, "".join(f"{offset:010} 00000 n \n" for offset in self._offsets)
        trailer = f"trailer\n<< /Size {size} /Root {root} 0 R >>\nstartxref\n{self._out.tell()}\n%%EOF\n"
        self._out.write(f"xref\n0 {size}\n0000000000 65535 f \n{table}{trailer}".encode())
        return self._out.getvalue()


def _picture(file: _File, picture: "Image") -> int:
    from PIL import Image

    picture = simplest(picture)
    size = f"/Type /XObject /Subtype /Image /Width {picture.width} /Height {picture.height}"
    if picture.mode != "1":
        space = "DeviceGray" if picture.mode == "L" else "DeviceRGB"
        return file.add(f"{size} /ColorSpace /{space} /BitsPerComponent 8 /Filter /DCTDecode", jpeg(picture))
    tiff = group4(picture)
    header: Any = Image.open(io.BytesIO(tiff))
    (start,), (length,) = header.tag_v2[273], header.tag_v2[279]  # Where its one strip lies.
    coding = f"/Filter /CCITTFaxDecode /DecodeParms << /K -1 /Columns {picture.width} /Rows {picture.height} >>"
    return file.add(f"{size} /ColorSpace /DeviceGray /BitsPerComponent 1 {coding}", tiff[start : start + length])


def _font(file: _File, characters: Sequence[str]) -> int:
    """One whose glyphs are all empty, and which only says what character each stands for."""
    box = f"0 {-DESCENT * 1000:.0f} {ADVANCE * 1000:.0f} {ASCENT * 1000:.0f}"
    glyph = file.add("", f"{ADVANCE * 1000:.0f} 0 {box} d1".encode())
    meanings = "".join(
        f"1 beginbfchar <{code:02x}> <{character.encode('utf-16-be', 'replace').hex()}> endbfchar\n"
        for code, character in enumerate(characters, 1)
    )
    table = (
        "/CIDInit /ProcSet findresource begin 12 dict begin begincmap /CMapName /Words def /CMapType 2 def\n"
        f"1 begincodespacerange <00> <ff> endcodespacerange\n{meanings}"
        "endcmap CMapName currentdict /CMap defineresource pop end end"
    )
    return file.add(
        f"/Type /Font /Subtype /Type3 /FontBBox [{box}] /FontMatrix [0.001 0 0 0.001 0 0] "
        f"/CharProcs << /blank {glyph} 0 R >> /Encoding << /Differences [1{' /blank' * len(characters)}] >> "
        f"/FirstChar 1 /LastChar {len(characters)} /Widths [{f'{ADVANCE * 1000:.0f} ' * len(characters)}] "
        f"/ToUnicode {file.add('/Filter /FlateDecode', zlib.compress(table.encode()))} 0 R"
    )


def _text(words: Sequence[Word], characters: Sequence[str], width: float, height: float) -> str:
    codes, steps, font = {character: divmod(index, CODES) for index, character in enumerate(characters)}, [], -1
    for word in filter(lambda word: word.text, words):
        across, tall = max((word.right - word.left) * width, 0.1), max((word.bottom - word.top) * height, 0.1)
        base = (1 - word.bottom) * height + DESCENT * tall
        steps.append(f"{across / len(word.text) / ADVANCE:.3f} 0 0 {tall:.3f} {word.left * width:.2f} {base:.2f} Tm")
        # A PDF holds letters as they lie on the page, and its readers turn them round again.
        shown = word.text[::-1] if is_right_to_left(word.text) else word.text + " " * (word.after == " ")
        steps.append("<")
        for index, code in map(codes.__getitem__, shown):
            if index != font:
                steps.append(f"> Tj /F{(font := index)} 1 Tf <")
            steps.append(f"{code + 1:02x}")
        steps.append("> Tj\n")
    return f"BT 3 Tr /F0 1 Tf\n{''.join(steps)}ET" if steps else ""
