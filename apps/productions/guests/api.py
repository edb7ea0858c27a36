"""Our own side's routes about releases."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.matters.endpoints import MatterEndpoint
from apps.matters.errors import Refusal
from apps.matters.models import Role
from apps.productions.guests import releasing
from apps.productions.guests.standing import Standing


class ReleaseGuestsData(serializers.Serializer[Any]):
    guests = serializers.ListField(child=serializers.CharField(), help_text="User names.")


class NewReleaseData(ReleaseGuestsData):
    review = serializers.IntegerField(min_value=1, max_value=1 << 62)
    name = serializers.CharField(max_length=200, help_text="Guests see it.")
    training = serializers.BooleanField(default=True)
    samples = serializers.BooleanField(default=True)
    query = serializers.CharField(default="", allow_blank=True, help_text="Only those that it finds.")


class ReleaseObstacleData(serializers.Serializer[Any]):
    rule = serializers.CharField(source="finding.rule")
    sentence = serializers.CharField(source="finding.sentence")
    remedy = serializers.CharField(source="finding.remedy")
    overridable = serializers.BooleanField(source="finding.overridable")
    query = serializers.CharField(help_text="A search that finds its documents.")


class ReleaseData(ReleaseGuestsData):
    number = serializers.IntegerField(source="release.number")
    name = serializers.CharField(source="release.name")
    review = serializers.IntegerField(source="release.review_id")
    state = serializers.CharField(source="release.state", help_text="building, blocked, open, closed or discarded.")
    job = serializers.IntegerField(source="release.job_id")
    released = serializers.IntegerField()
    showing = serializers.IntegerField(help_text="How many of those its guests can see now.")
    held_back = serializers.DictField(source="release.held_back", child=serializers.IntegerField())
    findings = ReleaseObstacleData(source="obstacles", many=True)


class ReleaseCheckData(serializers.Serializer[Any]):
    override = serializers.CharField(required=False, help_text="A reason to excuse what the last check found.")
    hold_back = serializers.BooleanField(default=False, help_text="Leave out whatever is still found.")


class ReleaseDisputeData(serializers.Serializer[Any]):
    document = serializers.CharField()
    place = serializers.IntegerField(source="outcome.dispute.released.place")
    guest = serializers.CharField(source="outcome.dispute.guest.username")
    reason = serializers.CharField(source="outcome.dispute.reason")
    queue = serializers.CharField(source="outcome.dispute.queue.key", help_text="Where it is adjudicated.")
    outcome = serializers.CharField(source="outcome.state", help_text="waiting, upheld or changed.")


class ReleasesEndpoint(MatterEndpoint):
    read_role = Role.SUPERVISOR

    def standing(self, number: int) -> Standing:
        return Standing(self.access, releasing.access_release(self.access.matter, number))


class Releases(ReleasesEndpoint):
    serializer_class = ReleaseData

    @extend_schema(operation_id="releases_list", responses=ReleaseData(many=True))
    def get(self, request: Request) -> Response:
        """Releases to guests. Supervisors only."""
        standings: Any = [Standing(self.access, release) for release in self.access.matter.releases.all()]
        return self.page_of(standings)

    @extend_schema(request=NewReleaseData, responses={202: ReleaseData})
    def post(self, request: Request) -> Response:
        """Release a review's training and sample documents. At its job's end it is open, or blocked by the check."""
        given = self.valid(NewReleaseData)
        if not (review := self.access.matter.reviews.filter(pk=given.pop("review")).first()):
            raise Refusal("This matter has no such review.")
        release = releasing.begin_release(review, **given, actor=self.access.user)
        return Response(ReleaseData(Standing(self.access, release)).data, 202)


class OneRelease(ReleasesEndpoint):
    serializer_class = ReleaseData

    def get(self, request: Request, release: int) -> Response:
        """A release, with what blocks it."""
        return Response(ReleaseData(self.standing(release)).data)

    @extend_schema(request=ReleaseGuestsData)
    def put(self, request: Request, release: int) -> Response:
        """Change who may read it."""
        releasing.set_guests(self.standing(release).release, **self.valid(ReleaseGuestsData), actor=self.access.user)
        return self.get(request, release)

    def delete(self, request: Request, release: int) -> Response:
        """Close an open release, or discard a blocked one."""
        found = self.standing(release).release
        (releasing.close_release if found.has_opened else releasing.discard_release)(found, actor=self.access.user)
        return Response(status=204)


class ReleaseCheck(ReleasesEndpoint):
    @extend_schema(request=ReleaseCheckData, responses={202: ReleaseData})
    def post(self, request: Request, release: int) -> Response:
        """Check a blocked release again."""
        releasing.check_again(self.standing(release).release, **self.valid(ReleaseCheckData), actor=self.access.user)
        return Response(ReleaseData(self.standing(release)).data, 202)


class ReleaseDisputes(ReleasesEndpoint):
    serializer_class = ReleaseDisputeData

    @extend_schema(responses=ReleaseDisputeData(many=True))
    def get(self, request: Request, release: int) -> Response:
        """What its guests have disputed, the newest first."""
        disputes: Any = self.standing(release).disputes
        return self.page_of(disputes)
