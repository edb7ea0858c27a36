"""Which encoder the site uses, and getting it."""

import os
from functools import cache
from pathlib import Path

from django.conf import settings

from apps.matters.errors import Refusal
from apps.modeling.core.encoder import Encoder

HUB, OFF = "hub", "off"
REPOSITORY, REVISION = "Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9"
FILES = ("onnx/model_quantized.onnx", "tokenizer.json")
ANSWER_SECONDS = 10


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
    # Read on import. Or the library also fetches a list of programs, to tell the hub which of them it runs under.
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    os.environ["HF_HUB_DISABLE_XET"] = "1"  # A second client, with hosts and logs of its own, for two small files.
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url, try_to_load_from_cache

    if not try_to_load_from_cache(REPOSITORY, name, revision=REVISION):
        # One try, which fails with its cause. The download would keep a job worker for minutes, trying again.
        get_hf_file_metadata(hf_hub_url(REPOSITORY, name, revision=REVISION), token=False, timeout=ANSWER_SECONDS)
    return Path(hf_hub_download(REPOSITORY, name, revision=REVISION, token=False))
