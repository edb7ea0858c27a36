"""The second-level privilege queues, for supervisors and the reviewers whom they name."""

from typing import Any

from django.http import Http404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.coding.api import Careful
from apps.documents.api import DocumentData
from apps.documents.models import Document
from apps.documents.viewing import access_document
from apps.matters.endpoints import MatterEndpoint
from apps.matters.errors import Refusal
from apps.matters.models import Role
from apps.productions.privilege import deciding, queues
from apps.productions.privilege.queues import MOST_HELD, NAMES, PrivilegeQueue, Stamp, access_queue
from apps.productions.privilege.serving import serve
from apps.queues.api import OfDocument, Receipt


class InPrivilegeQueue(serializers.Serializer[Any]):
    queue = serializers.CharField(default="", allow_blank=True, help_text=NAMES)


class NextForPrivilege(InPrivilegeQueue):
    count = serializers.IntegerField(min_value=1, max_value=MOST_HELD, default=10)
    have = serializers.ListField(
        child=serializers.CharField(), default=list, max_length=1000, help_text="Ids that need not be sent again."
    )
    html = serializers.BooleanField(default=False, help_text="Also send each document as the viewer draws it.")


class PrivilegeServedData(DocumentData):
    values = serializers.DictField(help_text="The values in force, by field name.")
    reasons = serializers.ListField(child=serializers.CharField(), help_text="Why it was hit. None in a sample.")
    stamp = serializers.CharField(help_text="Send it back with the decision.")
    html = serializers.CharField()


class PrivilegeLeftData(serializers.Serializer[Any]):
    waiting = serializers.IntegerField(help_text="With those below, and those that you hold.")
    with_colleagues = serializers.IntegerField()
    skipped = serializers.IntegerField()


class PrivilegeServingData(serializers.Serializer[Any]):
    documents = PrivilegeServedData(many=True)
    order = serializers.ListField(child=serializers.CharField(), help_text="All that you hold, those in `have` too.")
    values = serializers.DictField(help_text="By id, the values of all that you hold, and of the families sent.")
    panel_version = serializers.CharField(help_text="Changes when the matter's fields do.")
    left = PrivilegeLeftData()


class OfPrivilegeDocument(OfDocument, InPrivilegeQueue):
    pass


class PrivilegeDecision(OfPrivilegeDocument, Careful):
    privilege = serializers.JSONField(help_text="A value of the Privilege field: None, Redact or Withhold.")
    values = serializers.DictField(default=dict, help_text="Other fields, such as Basis, by name.")
    stamp = serializers.RegexField(
        r"^[0-9]{1,15}\.[0-9]{1,15}\.[0-9]{1,9}$",
        help_text="As it was served. If the document has been flagged since, only withholding it is accepted.",
    )


class PrivilegeUndo(InPrivilegeQueue):
    key = serializers.CharField(max_length=200, help_text="The key of your decision.")


class QueueEndpoint(MatterEndpoint):
    write_role = Role.REVIEWER

    def in_queue(self, serializer: type[InPrivilegeQueue]) -> tuple[PrivilegeQueue, dict[str, Any]]:
        access_queue(self.access, "")  # Before anything is said about the body.
        said = self.valid(serializer)
        return access_queue(self.access, said.pop("queue")), said

    def document(self, identifier: str) -> Document:
        try:
            return access_document(self.access, identifier=identifier)
        except Http404:  # A 404 would have the screen try again for ever.
            raise Refusal(f"There is no document {identifier!r}.") from None


class Next(QueueEndpoint):
    @extend_schema(request=NextForPrivilege, responses=PrivilegeServingData)
    def post(self, request: Request) -> Response:
        """Your open leases in the queue, topped up to `count` and to the end of a family."""
        queue, said = self.in_queue(NextForPrivilege)
        return Response(PrivilegeServingData(serve(queue, **said)).data)


class Decisions(QueueEndpoint):
    @extend_schema(request=PrivilegeDecision, responses={201: Receipt})
    def post(self, request: Request) -> Response:
        """Decide a document's privilege at second level."""
        queue, said = self.in_queue(PrivilegeDecision)
        document, stamp = self.document(said.pop("document")), Stamp(*map(int, said.pop("stamp").split(".")))
        position = deciding.decide(queue, document, stamp=stamp, **said)
        return Response({"document": document.identifier, "key": said["key"], "position": position}, 201)


class Undo(QueueEndpoint):
    @extend_schema(request=PrivilegeUndo, responses={204: None})
    def post(self, request: Request) -> Response:
        """Take back a decision of yours. Its document returns to the front of your queue."""
        queue, said = self.in_queue(PrivilegeUndo)
        deciding.undo(queue, said["key"])
        return Response(status=204)


class Skips(QueueEndpoint):
    @extend_schema(request=OfPrivilegeDocument, responses={204: None})
    def post(self, request: Request) -> Response:
        """Pass a document to colleagues."""
        queue, said = self.in_queue(OfPrivilegeDocument)
        queues.skip(queue, self.document(said["document"]))
        return Response(status=204)

    @extend_schema(responses={204: None})
    def delete(self, request: Request) -> Response:
        """Be offered all that you skipped again."""
        queues.unskip(access_queue(self.access, ""))
        return Response(status=204)


class UndoSkip(QueueEndpoint):
    @extend_schema(request=OfPrivilegeDocument, responses={204: None})
    def post(self, request: Request) -> Response:
        """Take back a skip."""
        queue, said = self.in_queue(OfPrivilegeDocument)
        queues.unskip(queue, self.document(said["document"]))
        return Response(status=204)


class Release(QueueEndpoint):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request) -> Response:
        """Give back all that you hold."""
        queues.release(access_queue(self.access, ""))
        return Response(status=204)
