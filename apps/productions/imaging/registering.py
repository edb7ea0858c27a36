from functools import partial
from typing import Any

from django.db import transaction

from apps.documents.signals import documents_withdrawn
from apps.matters.writes import Write
from apps.productions.imaging.images import forget_images


def register() -> None:
    documents_withdrawn.connect(_forget)


def _forget(write: Write, numbers: list[int], **_: Any) -> None:
    transaction.on_commit(partial(forget_images, write.matter, list(numbers)))
