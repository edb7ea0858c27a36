"""Classes of characters that the search index and the model's features must agree on."""

import re

# Tables for `bytes.translate`: a space for all in ASCII but letters and digits.
ASCII_WORDS = bytes(byte if byte > 127 or chr(byte).isalnum() else 32 for byte in range(256))
LOWER_ASCII_WORDS = ASCII_WORDS.lower()

ACCENTS_AND_INVISIBLES = re.compile("[\u0300-\u036f\u00ad\u200c\u200d\u2060\ufe00-\ufe0f]")

# Ranges, to go between the brackets of a pattern.
HALF_WIDTH_KANA = "\uff66-\uff9f"
# Thai and Lao, Myanmar, Khmer, kana, Han, and Hangul (whose spaces leave particles attached).
UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff"
    "\U00020000-\U0003ffff"
)
