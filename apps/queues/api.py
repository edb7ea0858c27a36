from typing import Any

from django.http import Http404
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.exceptions import NotFound
from rest_framework.fields import empty
from rest_framework.request import Request
from rest_framework.response import Response

from apps.coding.api import Careful
from apps.documents.api import DocumentData
from apps.documents.models import Document
from apps.documents.numbers import documents_numbered
from apps.documents.viewing import access_document, render_viewer, standing_marks
from apps.matters.endpoints import MatterEndpoint
from apps.matters.models import Role
from apps.modeling.api import RequestData
from apps.modeling.models import Review
from apps.modeling.reviews import access_review
from apps.queues import leases, questions, reviewing
from apps.queues.models import Queue, SideQueue
from apps.queues.refill import MAX_LEASES
from apps.queues.remainder import remainder_of
from apps.queues.serving import render_competing, serve
from apps.queues.side_queues import side_queue_named
from apps.queues.suggestions.api import SuggestionData


class InQueue(serializers.Serializer[Any]):
    queue = serializers.RegexField(
        r"^(ranked|no-text|side-[0-9]+)$",
        default=Queue.RANKED.value,
        help_text="ranked, no-text, or a side queue's key.",
        error_messages={"invalid": "Give ranked, no-text, or a side queue's key, such as side-1."},
    )


class Next(InQueue):
    count = serializers.IntegerField(min_value=1, max_value=MAX_LEASES, default=10)
    have = serializers.ListField(
        child=serializers.CharField(), default=list, max_length=1000, help_text="Ids that need not be sent again."
    )
    html = serializers.BooleanField(default=False, help_text="Also send each document as the viewer draws it.")


class QuestionData(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    review = serializers.IntegerField(source="review_id")
    text = serializers.CharField()
    asked_by = serializers.CharField()
    asked_at = serializers.DateTimeField()
    answer = serializers.CharField()
    answered_by = serializers.CharField(allow_null=True)
    answered_at = serializers.DateTimeField(allow_null=True)


class ListedQuestion(QuestionData):
    document = serializers.CharField()


class CompetingData(serializers.Serializer[Any]):
    author = serializers.CharField(allow_null=True)
    relevant = serializers.BooleanField(source="value", allow_null=True, help_text="Null cleared the field.")
    made_at = serializers.DateTimeField()
    level = serializers.IntegerField(help_text="1, 2, or 3 for adjudication.")
    how = serializers.CharField(help_text="read, imported, bulk, bulk-training or propagated.")
    purpose = serializers.CharField(help_text="review, control or blind.")


class ServedData(DocumentData):
    values = serializers.DictField(help_text="The values in force, by field name.")
    highlights = serializers.ListField(child=serializers.CharField(), help_text="Words that raised its rank.")
    questions = QuestionData(many=True)
    decisions = CompetingData(many=True, allow_null=True, help_text="Above the first level: oldest first, blind too.")
    withheld = serializers.BooleanField(help_text="You have it to code blind elsewhere, so it comes with no values.")
    suggestions = SuggestionData(many=True, help_text="Hints on other fields. Never in a blind queue.")
    html = serializers.CharField(required=False)
    competing_html = serializers.CharField(required=False)


class ServingData(serializers.Serializer[Any]):
    documents = ServedData(many=True)
    order = serializers.ListField(child=serializers.CharField(), help_text="All that you hold, those in `have` too.")
    values = serializers.DictField(
        help_text="By id, the values now in force of all that you hold, and of the families sent."
    )
    panel_version = serializers.CharField(help_text="Changes when the matter's fields do.")
    request = RequestData()
    confirmed_version = serializers.IntegerField(help_text="The latest version that you confirmed reading.")
    closed = serializers.BooleanField(help_text="The review, or this side queue, is closed and so serves nothing.")


class OfDocument(serializers.Serializer[Any]):
    document = serializers.CharField(help_text="The document's id.", trim_whitespace=False)


class Verdict(serializers.BooleanField):
    # DRF reads a missing field of a form as an unticked box, which here would record a no.
    default_empty_html = empty


class Skipped(OfDocument, InQueue):
    pass


class NewDecision(OfDocument, InQueue, Careful):
    relevant = Verdict()
    values = serializers.DictField(default=dict, help_text="Other fields, by name. Null clears one.")
    request_version = serializers.IntegerField(
        min_value=1, required=False, help_text="The version that you coded under; by default the one in force."
    )


class Receipt(OfDocument):
    key = serializers.CharField()
    position = serializers.IntegerField(help_text="Its place in the matter's ledger.")


class Undo(InQueue):
    key = serializers.CharField(max_length=200, help_text="The key of your decision.")


class Text(serializers.Serializer[Any]):
    text = serializers.CharField(max_length=questions.MAX_QUESTION)


class NewQuestion(OfDocument, Text):
    pass


class Confirmation(serializers.Serializer[Any]):
    version = serializers.IntegerField(min_value=1)


class RemainderData(serializers.Serializer[Any]):
    uncoded = serializers.IntegerField()
    without_text = serializers.IntegerField()
    unranked = serializers.IntegerField(help_text="Left out by the ranking that orders the queue.")
    asked = serializers.IntegerField()
    skipped_by_you = serializers.IntegerField()
    awaited = serializers.CharField(help_text="The step of its protocol that the queue waits for, if any.")


class QueueEndpoint(MatterEndpoint):
    write_role = Role.REVIEWER

    def review(self, pk: int) -> Review:
        return access_review(self.access, pk)

    def side(self, review: Review, body: dict[str, Any]) -> SideQueue | None:
        return side_queue_named(review, body.pop("queue"), self.access.user)

    def about_document(self, serializer: type[OfDocument]) -> tuple[Document, dict[str, Any]]:
        body = self.valid(serializer)
        identifier = body.pop("document")
        try:
            return access_document(self.access, identifier=identifier), body
        except Http404 as error:
            raise NotFound({"document": [f"No document has the id {identifier!r}."]}) from error


class NextDocuments(QueueEndpoint):
    answer = ServingData()  # Made once: building its fields takes longer than using them.

    @extend_schema(request=Next, responses=ServingData)
    def post(self, request: Request, pk: int) -> Response:
        """Your open leases, renewed and topped up to `count` with the likeliest relevant documents."""
        review, body = self.review(pk), self.valid(Next)
        serving = serve(review, self.access.user, count=body["count"], queue=body["queue"], have=body["have"])
        data = self.answer.to_representation(serving)
        if body["html"] and serving.documents:
            marked = standing_marks(self.access.matter)
            for document, served in zip(data["documents"], serving.documents, strict=True):
                document["html"] = marked(render_viewer(self.access, served, setting=served.setting))
                if served.decisions is not None:
                    document["competing_html"] = render_competing(review, served)
        return Response(data)


class Decisions(QueueEndpoint):
    @extend_schema(request=NewDecision, responses={201: Receipt})
    def post(self, request: Request, pk: int) -> Response:
        """Code a document. The answer comes once the decision is on disk."""
        review, (document, body) = self.review(pk), self.about_document(NewDecision)
        side = self.side(review, body)
        decision = reviewing.decide(review, document, self.access.user, side=side, **body)[0]
        return Response({"document": document.identifier, "key": decision.key, "position": decision.position}, 201)


class UndoDecision(QueueEndpoint):
    @extend_schema(request=Undo, responses={204: None})
    def post(self, request: Request, pk: int) -> Response:
        """Take back one of your decisions. Its document returns to the front of your queue."""
        review, body = self.review(pk), self.valid(Undo)
        reviewing.undo(review, self.access.user, key=body["key"], side=self.side(review, body))
        return Response(status=204)


class Skips(QueueEndpoint):
    @extend_schema(request=OfDocument, responses={204: None})
    def post(self, request: Request, pk: int) -> Response:
        """Pass a document on to others. It stays out of your own queue for eight hours."""
        leases.skip(self.review(pk), self.about_document(OfDocument)[0], self.access.user)
        return Response(status=204)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, pk: int) -> Response:
        """Let the documents that you skipped return to your queue."""
        leases.forget_skips(self.review(pk), self.access.user)
        return Response(status=204)


class UndoSkip(QueueEndpoint):
    @extend_schema(request=Skipped, responses={204: None})
    def post(self, request: Request, pk: int) -> Response:
        """Take a skipped document back, unless someone else has it by now."""
        review, (document, body) = self.review(pk), self.about_document(Skipped)
        leases.undo_skip(review, document, self.access.user, self.side(review, body))
        return Response(status=204)


class Release(QueueEndpoint):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, pk: int) -> Response:
        """Give back the documents that you hold."""
        leases.release(self.review(pk), self.access.user)
        return Response(status=204)


class Confirm(QueueEndpoint):
    @extend_schema(request=Confirmation, responses={204: None})
    def post(self, request: Request, pk: int) -> Response:
        """Put on record that you have read a version of the request."""
        reviewing.confirm_request(self.review(pk), self.access.user, **self.valid(Confirmation))
        return Response(status=204)


class Remaining(QueueEndpoint):
    @extend_schema(responses=RemainderData)
    def get(self, request: Request, pk: int) -> Response:
        """What is still uncoded."""
        return Response(RemainderData(remainder_of(self.review(pk), self.access.user)).data)


class Ask(QueueEndpoint):
    @extend_schema(request=NewQuestion, responses={201: QuestionData})
    def post(self, request: Request, pk: int) -> Response:
        """Ask a supervisor. The document returns to your queue with the answer."""
        review, (document, body) = self.review(pk), self.about_document(NewQuestion)
        return Response(QuestionData(questions.ask(review, document, self.access.user, **body)).data, 201)


class Questions(MatterEndpoint):
    @extend_schema(responses=ListedQuestion(many=True))
    def get(self, request: Request) -> Response:
        """The team's questions about documents that you may reach, unanswered ones first."""
        asked = questions.questions_for(self.access)
        page = self.on_page(asked)
        page = questions.readable(page, self.access.matter, self.access.user)
        documents = documents_numbered(self.access.matter, [question.number for question in page])
        rows = [{**QuestionData(q).data, "document": d.identifier} for q, d in zip(page, documents, strict=True)]
        return self.get_paginated_response(rows)


class Answer(MatterEndpoint):
    @extend_schema(request=Text, responses=QuestionData)
    def put(self, request: Request, pk: int) -> Response:
        """Answer a question, or correct the answer. Supervisors only."""
        question = get_object_or_404(questions.questions_of(self.access.matter), pk=pk)
        questions.answer(question, **self.valid(Text), actor=self.access.user)
        return Response(QuestionData(question).data)
