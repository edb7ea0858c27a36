"""How redaction reaches the earlier apps."""

from apps.documents.signals import documents_withdrawing, documents_withdrawn
from apps.documents.viewing import register_panel
from apps.matters.jobs import register_job
from apps.productions.redaction.withdrawing import forget_words, refuse_if_redacted
from apps.productions.redaction.workings import PREPARE, PREVIEW

HERE = "apps.productions.redaction"


def register() -> None:
    for kind in (PREPARE, PREVIEW):
        register_job(kind, f"{HERE}.preparing.run_job")
    register_panel(f"{HERE}.views.panel")
    documents_withdrawing.connect(lambda write, numbers, **_: refuse_if_redacted(write, numbers), weak=False)
    documents_withdrawn.connect(lambda write, numbers, **_: forget_words(write, numbers), weak=False)
