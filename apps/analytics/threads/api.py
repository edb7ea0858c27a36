from typing import Any

from rest_framework import serializers
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response

from apps.analytics.threads.reading import NOT_YET, carriers_of, threads_of
from apps.analytics.threads.viewing import SHOWN, thread_around
from apps.documents.numbers import documents_numbered
from apps.documents.reach import within_reach
from apps.documents.viewing import access_document
from apps.matters.endpoints import MatterEndpoint
from apps.matters.errors import Conflict

MOST_CARRIERS = 200


class ThreadMemberData(serializers.Serializer[Any]):
    id = serializers.CharField(source="document.identifier")
    subject = serializers.CharField(source="document.subject")
    sender = serializers.CharField(source="document.sender")
    date = serializers.DateTimeField(source="document.date", allow_null=True)
    inclusive = serializers.BooleanField()
    reason = serializers.CharField(allow_null=True, help_text="Why it is inclusive.")
    keeper = serializers.CharField(allow_null=True, help_text="If it is not, the inclusive message that holds it.")
    values = serializers.DictField(help_text="Its coding. Empty while you have one of the thread to code blind.")


class ThreadData(serializers.Serializer[Any]):
    size = serializers.IntegerField()
    members = ThreadMemberData(many=True, help_text=f"By date, the {SHOWN} nearest. The search thread:ID finds all.")
    carriers = serializers.ListField(
        child=serializers.CharField(), help_text=f"Up to {MOST_CARRIERS} later messages that carry this one's text."
    )


class DocumentThread(MatterEndpoint):
    serializer_class = ThreadData

    def get(self, request: Request, identifier: str) -> Response:
        """A message's thread. 409 until it is threaded; 404 for what is not e-mail in review."""
        matter, document = self.access.matter, access_document(self.access, identifier=identifier)
        if not (threads := threads_of(matter)) or document.number >= threads.edition.count:
            raise Conflict(NOT_YET)
        if document.state or threads.thread_of(document.number) < 0:
            raise NotFound("This document is in no thread: it is not an e-mail in review.")
        reached = within_reach(self.access, carriers_of(matter, document.number))
        carriers = documents_numbered(matter, list(reached[:MOST_CARRIERS]))
        thread = vars(thread_around(self.access, threads, document.number))
        return Response(ThreadData(thread | {"carriers": [each.identifier for each in carriers]}).data)
