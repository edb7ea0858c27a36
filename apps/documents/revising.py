"""Changing documents after their load. Afterwards, `build_derived` brings features and rankings up to date."""

from collections.abc import Sequence
from typing import Any

from django.db.models import CharField, Value
from django.db.models.functions import Cast, Concat

from apps.documents.adding import SAID, state_of
from apps.documents.core.content import Content
from apps.documents.models import Copy, Document, Page, Text, document_key
from apps.documents.signals import document_reworded, documents_withdrawing, documents_withdrawn
from apps.matters.writes import Write


def content_of(document: Document) -> Content:
    said = {name: getattr(document, name) for name in (*SAID, "identifier", "date", "metadata") if name != "rankable"}
    return Content(**said, text=document.text.content, set_aside=document.state == Document.State.SET_ASIDE)


def revise_document(write: Write, document: Document, content: Content, *, why: str, **columns: Any) -> None:
    """It keeps its id, number and coding. `columns` sets others of its columns, such as those of a new native."""
    write.audit("document.revised", document=document.identifier, why=why)
    columns = _columns(content) | {"state": state_of(content), "revised": write.counters.audit} | columns
    # It may have been sequestered since the caller read it.
    if Document.objects.filter(pk=document.pk).exclude(state=Document.State.WITHDRAWN).update(**columns):
        retyped = Text.objects.filter(pk=document.pk).exclude(content=content.text).update(content=content.text)
        if retyped or content.subject != document.subject:
            document_reworded.send(Document, write=write, number=document.number)
    document.refresh_from_db()


def check_withdrawable(write: Write, numbers: Sequence[int]) -> None:
    """Raises a Refusal if anything depends on one of these few hundred documents."""
    documents_withdrawing.send(Document, write=write, numbers=numbers)


def withdraw_documents(write: Write, numbers: Sequence[int]) -> None:
    """Leaves tombstones, which hold nothing but a number. Their ids are free again; their natives are the caller's."""
    check_withdrawable(write, numbers)
    write.audit("documents.withdrawn", numbers=list(numbers))
    keys = [document_key(write.matter.pk, number) for number in numbers]
    Copy.objects.filter(document__in=keys).delete()
    Page.objects.filter(document__in=keys).delete()
    leave_tombstones(write, numbers)


def leave_tombstones(write: Write, numbers: Sequence[int]) -> None:
    """Empties the documents' own rows, whatever depends on them. The caller has just audited why."""
    keys = [document_key(write.matter.pk, number) for number in numbers]
    Text.objects.filter(pk__in=keys).update(content="")
    Document.objects.filter(pk__in=keys).update(
        **_columns(Content("")),
        **dict.fromkeys(("parent", "head", "size", "fingerprint")),
        sha256="",
        md5="",
        state=Document.State.WITHDRAWN,
        revised=write.counters.audit,
        # No id that is loaded can hold a control character.
        identifier=Concat(Value("\x1f"), Cast("number", CharField())),
    )
    documents_withdrawn.send(Document, write=write, numbers=numbers)


def _columns(content: Content) -> dict[str, Any]:
    return {name: getattr(content, name) for name in (*SAID, "date", "metadata")}
