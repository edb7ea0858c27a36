from collections.abc import Callable
from typing import Any

import numpy as np
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer

from apps.matters.api import JobData
from apps.matters.endpoints import MatterEndpoint
from apps.matters.models import Role
from apps.modeling.models import Review
from apps.modeling.reviews import access_review
from apps.queues.side_queues import close_queue
from apps.validation.agreement import comparisons, rechecks, scoring, second_reviews
from apps.validation.agreement import serializers as data
from apps.validation.agreement.coders import coders_of, rechecks_of
from apps.validation.agreement.downloads import TABLES, download
from apps.validation.agreement.overturns import overturns_of
from apps.validation.agreement.progress import listed_rechecks, progress_of
from apps.validation.agreement.recipients import possible_recipients
from apps.validation.agreement.teams import delete_team, save_team
from apps.validation.models import Recheck


class AgreementEndpoint(MatterEndpoint):
    read_role = Role.SUPERVISOR

    def review(self, pk: int) -> Review:
        return access_review(self.access, pk)

    def places(self, count: int) -> np.ndarray:
        """Those on the page that was asked for."""
        return np.array(self.on_page(range(count)), np.int64)

    def send(self, pk: int, send: Callable[..., Recheck], body: type[Serializer[Any]]) -> Response:
        review = self.review(pk)
        recheck = send(review, **self.valid(body), actor=self.access.user)
        return Response(data.RecheckData(progress_of(review, [recheck])[0]).data, 201)


class Teams(AgreementEndpoint):
    serializer_class = data.TeamData

    @extend_schema(operation_id="teams_list", responses=data.TeamData(many=True))
    def get(self, request: Request) -> Response:
        """Supervisors only, as is all of agreement and quality control."""
        return self.page_of(self.access.matter.teams.prefetch_related("members"))

    @extend_schema(request=data.NewTeam, responses={201: data.TeamData})
    def post(self, request: Request) -> Response:
        """Make a team of the matter's members."""
        team = save_team(self.access.matter, None, **self.valid(data.NewTeam), actor=self.access.user)
        return Response(data.TeamData(team).data, 201)


class OneTeam(AgreementEndpoint):
    serializer_class = data.TeamData

    @extend_schema(request=data.NewTeam)
    def put(self, request: Request, pk: int) -> Response:
        """The open queues that it was sent follow its members."""
        team = get_object_or_404(self.access.matter.teams, pk=pk)
        save_team(self.access.matter, team, **self.valid(data.NewTeam), actor=self.access.user)
        return Response(data.TeamData(team).data)

    def delete(self, request: Request, pk: int) -> Response:
        """Its members keep their queues and decisions."""
        delete_team(get_object_or_404(self.access.matter.teams, pk=pk), actor=self.access.user)
        return Response(status=204)


class Coders(AgreementEndpoint):
    pagination_class = None

    @extend_schema(responses=data.CoderData(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """All that can be compared."""
        return Response(data.CoderData(coders_of(self.review(pk)), many=True).data)


class Recipients(AgreementEndpoint):
    pagination_class = None

    @extend_schema(responses=data.CoderData(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """The teams and people that documents can be sent to."""
        return Response(data.CoderData(possible_recipients(self.review(pk).matter), many=True).data)


class Comparison(AgreementEndpoint):
    @extend_schema(parameters=[data.CoderPairs], responses=data.ComparisonData)
    def get(self, request: Request, pk: int) -> Response:
        """Two coders' four cells and measures. 409 while the model is unscored, or an import is still being read."""
        review, keys = self.review(pk), self.asked(data.CoderPairs)
        found = comparisons.compare(review, self.access.user, first=keys["first"], second=keys["second"])
        other = comparisons.other_pair(review, self.access.user, third=keys["third"], fourth=keys["fourth"])
        extra = {"documents": found.documents, "other": other, "difference": comparisons.contrast(found, other)}
        return Response(data.ComparisonData(vars(found) | extra).data)


class Disagreements(AgreementEndpoint):
    @extend_schema(parameters=[data.CoderPair], responses=data.DisagreementData(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """The documents that two coders call differently."""
        found = comparisons.compare(self.review(pk), self.access.user, **self.asked(data.CoderPair))
        rows = comparisons.disagreements_at(found, found.disagreements[self.places(len(found.disagreements))])
        return self.get_paginated_response(data.DisagreementData(rows, many=True).data)

    @extend_schema(request=data.DisagreementsToQueue, responses={201: data.RecheckData})
    def post(self, request: Request, pk: int) -> Response:
        """Send those that are not adjudicated, or waiting to be, to an adjudication queue."""
        return self.send(pk, rechecks.adjudicate, data.DisagreementsToQueue)


class Rechecks(AgreementEndpoint):
    @extend_schema(responses=data.RecheckData(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """Second reviews, quality checks and adjudications, newest first, with their progress."""
        review = self.review(pk)
        second_reviews.top_up_shares(review)
        page = progress_of(review, self.on_page(listed_rechecks(review)))
        return self.get_paginated_response(data.RecheckData(page, many=True).data)


class CloseRecheck(AgreementEndpoint):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, pk: int, recheck: int) -> Response:
        """Stop serving it. Its record and its decisions stay."""
        close_queue(get_object_or_404(rechecks_of(self.review(pk)), pk=recheck).queue, actor=self.access.user)
        return Response(status=204)


class SecondSamples(AgreementEndpoint):
    @extend_schema(request=data.NewSecondSample, responses={201: data.RecheckData})
    def post(self, request: Request, pk: int) -> Response:
        """Send a random sample of coded documents to a second reviewer or team, blind."""
        return self.send(pk, second_reviews.send_sample, data.NewSecondSample)


class Shares(AgreementEndpoint):
    @extend_schema(request=data.NewShare, responses={201: data.RecheckData})
    def post(self, request: Request, pk: int) -> Response:
        """Send a share of all documents, as they are coded, to a second reviewer or team, blind."""
        return self.send(pk, second_reviews.send_share, data.NewShare)


class Requeues(AgreementEndpoint):
    @extend_schema(request=data.NewRequeue, responses={201: data.RecheckData})
    def post(self, request: Request, pk: int) -> Response:
        """Have one reviewer's work read again at second level."""
        return self.send(pk, rechecks.requeue, data.NewRequeue)


class Overturns(AgreementEndpoint):
    serializer_class = data.OverturnsData

    def get(self, request: Request, pk: int) -> Response:
        """How often each reviewer's first-level decisions are overturned."""
        reviewers, everyone = overturns_of(self.review(pk))
        return Response(data.OverturnsData({"reviewers": reviewers, "everyone": everyone}).data)


class Scoring(AgreementEndpoint):
    serializer_class = data.ScoringData

    def get(self, request: Request, pk: int) -> Response:
        """The state of the out-of-fold scores."""
        review = self.review(pk)
        jobs = {"latest": scoring.latest_scoring(review), "in_use": scoring.finished_scoring(review)}
        return Response(data.ScoringData(jobs).data)

    @extend_schema(request=None, responses={202: JobData})
    def post(self, request: Request, pk: int) -> Response:
        """Start a job that scores each decision by a model that never saw it."""
        return Response(JobData(scoring.start_scoring(self.review(pk), actor=self.access.user)).data, 202)


class Doubts(AgreementEndpoint):
    @extend_schema(responses=data.DoubtData(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """The decisions that the model contradicts, worst first, but for those checked or queued."""
        review = self.review(pk)
        found = rechecks.doubts_of(review, self.access.user)
        rows = rechecks.doubts_at(review, found, self.places(len(found.numbers)))
        return self.get_paginated_response(data.DoubtData(rows, many=True).data)

    @extend_schema(request=data.NewDoubtsQueue, responses={201: data.RecheckData})
    def post(self, request: Request, pk: int) -> Response:
        """Have the most doubted read again at second level."""
        return self.send(pk, rechecks.queue_doubts, data.NewDoubtsQueue)


class Table(AgreementEndpoint):
    @extend_schema(
        parameters=[
            OpenApiParameter("name", location="path", enum=TABLES),
            OpenApiParameter("as", enum=["csv", "xlsx"]),
            *(OpenApiParameter(name) for name in ("first", "second", "third", "fourth")),
        ],
        responses={(200, "text/csv"): OpenApiTypes.BINARY},
    )
    def get(self, request: Request, pk: int, name: str) -> HttpResponseBase:
        """A table as a file. `comparison` and `disagreements` need `first` and `second`."""
        return download(self.review(pk), self.access.user, name, request.query_params)
