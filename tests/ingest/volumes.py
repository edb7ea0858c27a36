"""Productions for the loading tests, made on the spot."""

import io

from PIL import Image, ImageDraw, ImageFont


def dat(*rows, encoding="utf-8"):
    """Each row is its cells, parted by |."""
    return "".join("\x14".join(f"þ{cell}þ" for cell in row.split("|")) + "\r\n" for row in rows).encode(encoding)


def scan(*pages, format="TIFF"):
    images = [Image.new("1", (700, 120), 1) for _ in pages]
    for image, words in zip(images, pages, strict=True):
        ImageDraw.Draw(image).text((20, 30), words, font=ImageFont.load_default(44), fill=0)
    images[0].save(out := io.BytesIO(), format, save_all=True, append_images=images[1:])
    return out.getvalue()


def production():
    """A message of two pages with an attachment, whose row comes first."""
    return {
        "VOL001/DATA/VOL001.dat": dat(
            "BEGBATES|ENDBATES|BEGATTACH|Custodian|To|DATESENT|TIMESENT|Confidentiality|TEXTPATH|NATIVEPATH",
            r"A003|A003|A001|Ann|||||VOL001\TEXT\A003.txt|D:\Out\vol001\natives\a003.CSV",
            r"A001|A002|A001|Ann|bob|03/04/2024|2:30 PM|Secret|.\text\a001.TXT|",
        ),
        "VOL001/DATA/VOL001.opt": b"A001,VOL001,IMAGES\\A001.tif,Y,,,2\r\nA002,VOL001,IMAGES\\A002.tif,,,,\r\n"
        b"A003,VOL001,IMAGES\\A003.tif,Y,,,1\r\n",
        "VOL001/TEXT/A001.txt": "The café lease".encode("utf-16"),
        "VOL001/TEXT/A003.txt": b"berth fee",
        "VOL001/NATIVES/A003.csv": b"berth,fee\n",
        **{f"VOL001/IMAGES/A00{page}.tif": scan(f"page {page}") for page in (1, 2, 3)},
    }
