from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BooleanField, CharField, FloatField, IntegerField, ListField

from apps.matters.api import JobData
from apps.matters.endpoints import MatterEndpoint
from apps.matters.models import Role
from apps.matters.parsing import StorableJSONParser
from apps.modeling.core.learners import LEARNERS
from apps.modeling.reviews import MAX_REQUEST, access_review
from apps.reports.api import FILE
from apps.reports.core.methods import PROTOCOLS
from apps.reports.studies.downloads import download_study
from apps.reports.studies.models import Study
from apps.reports.studies.planning import access_study, cancel_study, plan_study, start_study
from apps.reports.studies.results import Results
from apps.search.terms.api import YesNoField


class NewStudy(serializers.Serializer[Any]):
    name = CharField(required=False, allow_blank=True, max_length=200)
    field = YesNoField(required=False, allow_null=True, help_text="A fully coded yes/no field; else the review's.")
    search = IntegerField(required=False, allow_null=True, help_text="A saved search's id; else every document.")
    qrels = serializers.FileField(required=False, help_text="The answers, in place of a field.")
    topic = CharField(required=False, allow_blank=True, help_text="If the qrels have several.")
    listed_only = BooleanField(default=False, help_text="Leave out the documents that the qrels do not list.")
    request = CharField(required=False, allow_blank=True, max_length=MAX_REQUEST, help_text="Else the review's.")
    keywords = CharField(required=False, allow_blank=True, help_text="A query; else one is made from the request.")
    protocols = ListField(child=CharField(), required=False, help_text=f"Of {', '.join(PROTOCOLS)}; else all.")
    learners = ListField(child=CharField(), required=False, help_text=f"Of {', '.join(LEARNERS)}; else the first.")
    repeats = IntegerField(required=False, help_text="Runs of each method, with different random seeds.")
    seed_hits = IntegerField(required=False, help_text="So many of the best keyword hits are the seed set.")
    batch = IntegerField(required=False, help_text="Documents that CAL reads between rounds.")
    control_size = IntegerField(required=False, allow_null=True)
    round_size = IntegerField(required=False, allow_null=True)
    misses = FloatField(required=False, help_text="The chance that a relevant document is coded not relevant.")
    false_alarms = FloatField(required=False, help_text="And the reverse.")
    start = BooleanField(default=False, help_text="Start it at once.")


class StudySpread(serializers.Serializer[Any]):
    mean = FloatField()
    low = FloatField(help_text="The least of the repeats.")
    high = FloatField()


class StudyRow(serializers.Serializer[Any]):
    method = CharField()
    label = CharField()  # type: ignore[assignment]
    baseline = BooleanField()
    repeats = IntegerField(help_text="Those that have finished.")
    reading = ListField(child=StudySpread(allow_null=True), help_text="To each of `recalls`; null if never reached.")
    recall = StudySpread(many=True, help_text="After each of `efforts`.")
    kept = StudySpread(help_text="Recall after `effort`, counting only what the reviewer also coded relevant.")
    control = StudySpread()
    training = StudySpread()
    stop = StudySpread(allow_null=True, help_text="Where the method would itself have stopped.")
    recall_at_stop = StudySpread(allow_null=True)


class StudyResults(serializers.Serializer[Any]):
    seconds_left = ListField(child=FloatField(), help_text="The estimate: the least and the most.")
    sentence = CharField()
    recalls = ListField(child=FloatField())
    efforts = ListField(child=IntegerField(), help_text="Documents read: 1, 2.3 and 4 times the number relevant.")
    effort = IntegerField()
    rows = StudyRow(many=True)


class StudySummary(serializers.ModelSerializer[Study]):
    state = CharField(help_text=f"One of: {', '.join(Study.State.values)}.")
    job = JobData(allow_null=True)

    class Meta:
        model = Study
        exclude = ["document_set", "relevant_set", "created_by"]


class StudyData(StudySummary):
    results = serializers.SerializerMethodField()

    @extend_schema_field(StudyResults)
    def get_results(self, study: Study) -> dict[str, Any]:
        return StudyResults(Results(study)).data


class StudyEndpoint(MatterEndpoint):
    read_role = Role.SUPERVISOR
    serializer_class: type[StudySummary] = StudyData


class Studies(StudyEndpoint):
    serializer_class = StudySummary
    parser_classes = [StorableJSONParser, MultiPartParser]

    @extend_schema(responses=StudySummary(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """Comparison studies, newest first. Supervisors only."""
        return self.page_of(access_review(self.access, pk).studies.select_related("job"))

    @extend_schema(request=NewStudy, responses={201: StudyData})
    def post(self, request: Request, pk: int) -> Response:
        """Set a study up, and estimate its time. It runs once it is started."""
        study = plan_study(access_review(self.access, pk), **self.valid(NewStudy), actor=self.access.user)
        return Response(StudyData(study).data, 201)


class OneStudy(StudyEndpoint):
    def get(self, request: Request, pk: int, study: int) -> Response:
        """A study, with the results of the runs that have finished."""
        return Response(StudyData(access_study(self.access, pk, study)).data)


class StudyStart(StudyEndpoint):
    @extend_schema(request=None, responses={202: StudyData})
    def post(self, request: Request, pk: int, study: int) -> Response:
        """Start it, or go on with one that was cancelled or failed."""
        start_study(found := access_study(self.access, pk, study), actor=self.access.user)
        return Response(StudyData(found).data, 202)


class StudyCancel(StudyEndpoint):
    @extend_schema(request=None)
    def post(self, request: Request, pk: int, study: int) -> Response:
        """Stop it. The runs that have finished are kept."""
        cancel_study(found := access_study(self.access, pk, study), actor=self.access.user)
        return Response(StudyData(found).data)


class StudyDownload(StudyEndpoint):
    @extend_schema(responses=FILE, operation_id="study_download")
    def get(self, request: Request, pk: int, study: int, table: str, ending: str) -> HttpResponseBase:
        """chart.svg; or one of results, curves, design, orders and all, as csv or xlsx."""
        return download_study(Results(access_study(self.access, pk, study)), table, ending, self.access.user)
