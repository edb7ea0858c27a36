"""A pretrained sentence encoder, in ONNX: from the opening of a text to a vector of what it is about."""

import hashlib
import os
import re
import unicodedata
from functools import cache
from pathlib import Path

import numpy as np

from apps.modeling.core.stopwords import STOP_WORDS

TOKENS = 128  # Time grows with these, and more gained little.
CHARACTERS = 6000

_HEADER = re.compile(r"(?im)^[ \t>]*(?:from|to|cc|bcc|sent|date):.*$")
_LETTER = r"[^\W\d_]"
_VARIATION_SELECTORS = range(0xFE00, 0xFE10)


def gist(text: str, subject: str = "") -> str:
    """The words that say what it is about. Quoted headers, addresses, paths and stop words would use up the tokens."""
    pieces = f"{subject[:CHARACTERS]}\n{_HEADER.sub('', text[:CHARACTERS])}".split()
    kept = (piece for piece in pieces if "@" not in piece and "\\" not in piece and piece.count("/") < 2)
    words = _word().findall(unicodedata.normalize("NFC", " ".join(kept)))
    return " ".join(word for word in words if word.lower() not in STOP_WORDS)


@cache
def _word() -> re.Pattern[str]:
    r"""`\w` alone would cut Indic, Thai and pointed Arabic words at each vowel sign, and leave single letters."""
    characters = (chr(code) for code in range(0x300, 0x1F000) if code not in _VARIATION_SELECTORS)
    marks = "".join(each for each in characters if unicodedata.category(each)[0] == "M")
    return re.compile(rf"{_LETTER}(?:{_LETTER}|(?<![A-Za-z])[{marks}])+")


class Encoder:
    def __init__(self, model: Path, tokenizer: Path) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # Or onnxruntime reports to its maker, from its import on.
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        weights, cutter = model.read_bytes(), Tokenizer.from_file(str(tokenizer))
        cutter.truncation, cutter.padding = Truncation(TOKENS), None
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self.name = hashlib.sha256(weights + tokenizer.read_bytes()).hexdigest()[:16]
        self._tokenizer = cutter.compile()
        self._session = onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
        if len(self.encode("trial " * TOKENS)) < 2:  # A model of another kind loads, and fails only when it is run.
            raise ValueError("The model does not give a vector for each token.")

    def encode(self, words: str) -> bytes:
        """A signed byte a dimension. One text at a time, as a quantised model's answer depends on its whole batch."""
        tokens = np.array([self._tokenizer.encode(words[: TOKENS * 12]).ids], np.int64)
        inputs = {"input_ids": tokens, "attention_mask": np.ones_like(tokens), "token_type_ids": np.zeros_like(tokens)}
        asked = {each.name: inputs[each.name] for each in self._session.get_inputs()}
        vector = self._session.run(None, asked)[0][0].mean(axis=0)
        return bytes(np.rint(vector * 127 / np.abs(vector).max()).astype(np.int8).tobytes())
