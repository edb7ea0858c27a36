"""Which encoder the site uses, and getting it."""

from functools import cache
from pathlib import Path

from django.conf import settings

from apps.matters.errors import Refusal
from apps.modeling.core.encoder import Encoder

HUB, OFF = "hub", "off"
REPOSITORY, REVISION = "Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9"
FILES = ("onnx/model_quantized.onnx", "tokenizer.json")


def site_encoder() -> Encoder | None:
    """None if it is turned off. Raises a Refusal if it cannot be had."""
    return None if settings.ENCODER == OFF else _loaded(settings.ENCODER)


@cache
def _loaded(source: str) -> Encoder:
    try:
        return Encoder(*(_download(name) if source == HUB else Path(source, Path(name).name) for name in FILES))
    except Exception as error:  # None of the three libraries has a base class for its errors.
        place = f"fetched from huggingface.co/{REPOSITORY}" if source == HUB else f"read from {source}"
        reason = str(error).strip().partition("\n")[0][:200]
        raise Refusal(f"The encoder could not be {place}, so ranking goes on without it. {reason}") from error


def _download(name: str) -> Path:
    """With a commit as the revision, a file that is in the cache needs no network."""
    from huggingface_hub import hf_hub_download

    return Path(hf_hub_download(REPOSITORY, name, revision=REVISION, token=False))
