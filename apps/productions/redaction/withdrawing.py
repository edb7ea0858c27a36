"""A withdrawn document leaves no words behind, here as anywhere."""

import shutil
from collections.abc import Sequence
from functools import partial

from django.db import transaction

from apps.matters.errors import Refusal
from apps.matters.writes import Write
from apps.productions.models import Markup
from apps.productions.redaction.workings import document_folder


def refuse_if_redacted(write: Write, numbers: Sequence[int]) -> None:
    if markup := Markup.objects.filter(matter=write.matter, number__in=numbers, count__gt=0).first():
        raise Refusal(f"{markup.document.identifier} is redacted. Remove its redactions before withdrawing it.")


def forget_words(write: Write, numbers: Sequence[int]) -> None:
    markups = Markup.objects.filter(matter=write.matter, number__in=numbers)
    for number in markups.values_list("number", flat=True):
        transaction.on_commit(partial(shutil.rmtree, document_folder(write.matter, number), ignore_errors=True))
    markups.update(passages=[], released=[], cleared={}, source="")
