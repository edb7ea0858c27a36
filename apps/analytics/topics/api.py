from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BooleanField, CharField, IntegerField, ListField

from apps.analytics.topics.choosing import choose_topics
from apps.analytics.topics.listing import topic_list
from apps.matters.access import require
from apps.matters.endpoints import MatterEndpoint


class LdaTopicData(serializers.Serializer[Any]):
    number = IntegerField()
    label = CharField()  # type: ignore[assignment]
    words = ListField(child=CharField())
    documents = IntegerField()
    query = CharField(help_text="It finds the topic's documents, and is refused once the topics are fitted again.")


class TopicListData(serializers.Serializer[Any]):
    chosen = IntegerField(allow_null=True, help_text="The number of topics that a supervisor asked for, if any.")
    is_due = BooleanField(help_text="The topics have yet to be fitted, or fitted with that number.")
    fit = CharField(allow_null=True, help_text="A topic's number means the same only within one fit.")
    sample = IntegerField(allow_null=True, help_text="How many documents they were fitted on,")
    fitted = IntegerField(allow_null=True, help_text="of those with text that the matter had then.")
    without_topic = IntegerField(allow_null=True, help_text="Documents with none of the topics' words.")
    topics = LdaTopicData(many=True)


class TopicCountOrder(serializers.Serializer[Any]):
    count = IntegerField(allow_null=True, help_text="From 2 to 300, or null for the usual number.")


class TopicList(MatterEndpoint):
    serializer_class = TopicListData

    def get(self, request: Request) -> Response:
        """The matter's topics, the commonest first. Not for confined reviewers."""
        require(not self.access.is_confined)
        return Response(topic_list(self.access.matter))

    @extend_schema(request=TopicCountOrder, responses={202: TopicListData})
    def post(self, request: Request) -> Response:
        """Choose the number of topics. The present ones serve until a worker has fitted the new."""
        choose_topics(self.access.matter, **self.valid(TopicCountOrder), actor=self.access.user)
        return Response(topic_list(self.access.matter), status=202)
