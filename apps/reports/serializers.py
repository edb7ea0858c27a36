"""The dashboard as plain data: what the API gives, the page and the downloads show, and a closed review keeps."""

from typing import Any

from rest_framework import serializers
from rest_framework.serializers import BooleanField, CharField, DateTimeField, FloatField, IntegerField, ListField

from apps.reports.verdict import Action
from apps.validation.certificates.standing import Stage


class DashboardRange(serializers.Serializer[Any]):
    low = FloatField()
    estimate = FloatField(allow_null=True)
    high = FloatField()


class DashboardRecall(DashboardRange):
    read = IntegerField()


class DashboardEffort(serializers.Serializer[Any]):
    documents = DashboardRange()
    hours = DashboardRange(allow_null=True, help_text="Of one person's time. Null until there is a pace.")
    cost = DashboardRange(allow_null=True, help_text="Null without a pace and an hourly rate.")


class DashboardPoint(DashboardEffort):
    recall = FloatField(help_text="The effort is that of getting here from one point less.")


class DashboardForecast(serializers.Serializer[Any]):
    left = DashboardRange(help_text="The relevant documents that it supposes are unread, by the ranking and the draws.")
    to_certify = DashboardEffort(allow_null=True, help_text="Until the review may stop, draws included.")
    to_target = DashboardEffort(allow_null=True, help_text="Until recall is at the target, proven or not.")
    points = DashboardPoint(many=True)


class DashboardCostly(serializers.Serializer[Any]):
    relevant = IntegerField()
    richness = FloatField()
    draws = IntegerField(help_text="The fewest that would certify.")
    unread = IntegerField()


class BatchData(serializers.Serializer[Any]):
    first = IntegerField()
    last = IntegerField()
    size = IntegerField()
    relevant = IntegerField()
    precision = FloatField()


class DashboardBin(serializers.Serializer[Any]):
    low = FloatField()
    high = FloatField()
    unread = IntegerField()
    relevant = IntegerField()
    not_relevant = IntegerField()


class PaceData(serializers.Serializer[Any]):
    reviewer = CharField()
    decisions = IntegerField()
    per_hour = FloatField(allow_null=True, help_text="Recent, leaving out breaks of ten minutes or more.")
    last_decision = DateTimeField()


class FiguresData(serializers.Serializer[Any]):
    sentence = CharField(help_text="Where the review stands, in plain words.")
    stage = CharField(source="status.stage", help_text=f"One of: {', '.join(Stage)}.")
    may_stop = BooleanField(source="status.may_stop")
    target = FloatField(source="status.target")
    confidence = FloatField(source="status.confidence")
    complete = BooleanField(source="status.complete", help_text="A supervisor has said that no more is to come.")
    documents = IntegerField(source="status.documents", help_text="In scope.")
    read = IntegerField(source="status.read", help_text="Those that a person has read under the request in force.")
    unread = IntegerField(source="status.unread")
    found = IntegerField(source="status.found", help_text="Those read that stand as relevant.")
    draws = IntegerField(source="status.coded_draws", help_text="The random draws that the figures rest on.")
    hits = IntegerField(source="status.hits", help_text="Those of them that were relevant.")
    bound = FloatField(source="status.bound", allow_null=True, help_text="Recall is at least this. Not rounded.")
    estimate = FloatField(allow_null=True, help_text="Null, as in every range, while too few draws are hits.")
    relevant = DashboardRange(allow_null=True, help_text="In the whole scope. Each end holds with the confidence.")
    left = DashboardRange(allow_null=True, help_text="Relevant and not found.")
    richness = DashboardRange(allow_null=True)
    recall = DashboardRecall(many=True, help_text="Over the review, by all that is known now.")
    low_richness = CharField(help_text="A warning that certifying saves little over reading the rest, or empty.")
    costly = DashboardCostly(source="status.costly", allow_null=True, help_text="That warning's figures.")
    forecast = DashboardForecast(allow_null=True, help_text="Null if it is too soon. Its ranges are not bounds.")
    per_hour = FloatField(allow_null=True, help_text="The team's decisions in an hour of one person's time.")
    hourly_rate = FloatField(allow_null=True)
    currency = CharField()
    gain = ListField(child=ListField(child=IntegerField()), help_text="[read, found]")
    batches = BatchData(many=True, help_text="Of the documents read other than as draws.")
    recent = BatchData(allow_null=True, help_text="The last of those documents.")
    scores = DashboardBin(many=True, help_text="How many documents score from `low` up to `high`.")
    reviewers = PaceData(many=True)


class DashboardStep(serializers.Serializer[Any]):
    action = CharField(help_text=f"One of: {', '.join(Action)}.")
    sentence = CharField()


class DashboardResult(serializers.Serializer[Any]):
    name = CharField()
    sentence = CharField()
    page = CharField()


class PresentData(serializers.Serializer[Any]):
    closed_at = DateTimeField(allow_null=True, help_text="The figures above are frozen as of then.")
    next_step = DashboardStep()
    waiting = CharField(help_text="What holds the bound up or, once closed, puts it in doubt. It may be empty.")
    results = DashboardResult(many=True, help_text="The latest sample of each kind, and the latest audit.")
    trained_at = DateTimeField(allow_null=True)
    model_age_seconds = FloatField(allow_null=True)
    untrained = IntegerField(help_text="Documents whose latest decision the model has not seen.")
    worker_alive = BooleanField()


class DashboardData(FiguresData, PresentData):
    pass
