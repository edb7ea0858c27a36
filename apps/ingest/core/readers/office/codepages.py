"""Windows code pages, by which older files name their encodings."""

import codecs

_NAMES = {1200: "utf_16_le", 10000: "mac_roman", 10007: "mac_cyrillic", 10029: "mac_latin2", 32768: "mac_roman"}
# A font's character set, from the RTF specification's \fcharset.
CHARSETS = {0: 1252, 77: 10000, 128: 932, 129: 949, 130: 1361, 134: 936, 136: 950, 161: 1253, 162: 1254, 163: 1258}
CHARSETS |= {177: 1255, 178: 1256, 186: 1257, 204: 1251, 222: 874, 238: 1250, 254: 437, 255: 850}


def codec_of(code_page: int) -> str:
    code_page &= 0xFFFF  # Some formats store it as a signed number.
    try:
        return codecs.lookup(_NAMES.get(code_page, f"cp{code_page}")).name
    except LookupError:
        return "cp1252"
