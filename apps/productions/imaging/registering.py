from functools import partial
from typing import Any

from django.db import transaction

from apps.documents.signals import documents_withdrawn
from apps.matters.writes import Write


def register() -> None:
    documents_withdrawn.connect(_forget)


def _forget(write: Write, numbers: list[int], **_: Any) -> None:
    from apps.productions.imaging.images import forget_images  # This module is loaded at every start.

    transaction.on_commit(partial(forget_images, write.matter, list(numbers)))
