"""The check by topics as plain data."""

from typing import Any

from rest_framework import serializers
from rest_framework.serializers import BooleanField, CharField, FloatField, IntegerField, ListField


class TopicCurvePoint(serializers.Serializer[Any]):
    found = IntegerField()
    topics = IntegerField(help_text="Distinct topics in that many documents, in review order.")
    low = IntegerField(help_text="At least 95% of 200 shuffled orders lie from `low` to `high` here.")
    expected = FloatField(help_text="The exact mean over all orders.")
    high = IntegerField()


class TopicSampleData(serializers.Serializer[Any]):
    name = CharField()
    page = CharField()
    misses = IntegerField()


class TopicMissData(serializers.Serializer[Any]):
    id = CharField()
    title = CharField()
    page = CharField()
    sample = CharField()


class LackingTopicData(serializers.Serializer[Any]):
    number = IntegerField()
    label = CharField()  # type: ignore[assignment]
    words = ListField(child=CharField())
    query = CharField(allow_null=True, help_text="Null if the topics have been fitted again since the review closed.")
    documents = IntegerField(help_text="In the matter.")
    found = IntegerField(help_text="Found otherwise. If not 0, the topic was lacking when a sample was drawn.")
    misses = IntegerField()
    named = TopicMissData(many=True, help_text="Up to 20 of the misses, and none that you have to code blind.")


class TopicComparisonData(serializers.Serializer[Any]):
    sentence = CharField()
    fit = CharField(help_text="A topic's number means the same only within one fit.")
    samples = TopicSampleData(many=True)
    misses = IntegerField(help_text="The relevant documents that those samples turned up.")
    misses_without_topic = IntegerField()
    novel = IntegerField(help_text="Misses with a topic that the documents found otherwise lack.")
    novel_by_chance = FloatField(help_text="About how many would have one if misses were like the documents found.")
    lacking = LackingTopicData(many=True)


class TopicCheckData(serializers.Serializer[Any]):
    sentence = CharField()
    can_show = CharField()
    cannot_show = CharField()
    frozen = BooleanField(help_text="All but `sampled_since_closing` is as it stood when the review was closed.")
    topics = IntegerField(help_text="In the matter.")
    found = IntegerField(help_text="Without the samples' misses, and without anything from an unfinished sample.")
    found_without_topic = IntegerField()
    seen = IntegerField(help_text="The topics that they have.")
    last_new = IntegerField(help_text="How many had been found when the last new topic came.")
    curve = TopicCurvePoint(many=True)
    sampled = TopicComparisonData()
    sampled_since_closing = TopicComparisonData(allow_null=True)
