from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.analytics.models import IdentityRuling
from apps.analytics.people.directory import required_directory
from apps.analytics.people.downloads import download_tables
from apps.analytics.people.rulings import merge_people, split_person
from apps.analytics.people.traffic import Traffic
from apps.documents.spreadsheets import FORMATS
from apps.matters.endpoints import FILE, MatterEndpoint
from apps.matters.models import Role
from apps.search.overview.api import OverviewEndpoint, OverviewQuery, VolumeData

IN_MATRIX = 20


class CorrespondentStretch(OverviewQuery):
    offset = serializers.IntegerField(default=0, min_value=0, max_value=10**9)
    limit = serializers.IntegerField(default=50, min_value=1, max_value=1000)


class CorrespondentsQuery(CorrespondentStretch):
    find = serializers.CharField(default="", allow_blank=True, help_text="Part of a name or an address.")
    order = serializers.ChoiceField(["documents", "sent", "received"], default="documents")


class CorrespondentQuery(CorrespondentStretch):
    address = serializers.CharField(help_text="Any of theirs, or a name that only they have.")


class CorrespondentsTable(OverviewQuery):
    address = serializers.CharField(default="", allow_blank=True, help_text="For one person's tables.")
    table = serializers.CharField(
        default="",
        allow_blank=True,
        help_text="people, addresses, pairs or domains; of one person, partners, months or addresses. With none, all.",
    )

    def get_fields(self) -> dict[str, Any]:
        return {**super().get_fields(), "as": serializers.CharField(default="xlsx", help_text=" or ".join(FORMATS))}


class CorrespondentData(serializers.Serializer[Any]):
    name = serializers.CharField()
    address = serializers.CharField()
    addresses = serializers.IntegerField(help_text="How many addresses and bare names are merged in them.")


class TrafficCount(serializers.Serializer[Any]):
    documents = serializers.IntegerField()
    query = serializers.CharField(help_text="It finds these documents.")


class TrafficLine(serializers.Serializer[Any]):
    person = CorrespondentData()
    sent = TrafficCount()
    received = TrafficCount()
    total = TrafficCount()


class TrafficMonth(serializers.Serializer[Any]):
    month = serializers.CharField(help_text="2001-05, or Undated or Implausible date.")
    sent = TrafficCount()
    received = TrafficCount()


class CorrespondentAddress(serializers.Serializer[Any]):
    address = serializers.CharField()
    names = serializers.ListField(child=serializers.CharField())
    uses = serializers.IntegerField()
    reason = serializers.CharField(help_text="Why it is joined to the others.")


class CorrespondentsData(serializers.Serializer[Any]):
    count = serializers.IntegerField()
    people = TrafficLine(many=True)
    matrix = serializers.ListField(
        child=TrafficCount(many=True), help_text=f"Of the first {IN_MATRIX} `people`: senders down, recipients across."
    )
    domains = VolumeData(many=True)


class CorrespondentDetail(serializers.Serializer[Any]):
    line = TrafficLine()
    addresses = CorrespondentAddress(many=True)
    count = serializers.IntegerField(help_text="Of partners.")
    partners = TrafficLine(many=True, help_text="`sent` is what this person sent to the partner.")
    timeline = TrafficMonth(many=True)
    lookalikes = CorrespondentData(many=True, help_text="Others who may be the same person.")


class IdentityRulingData(serializers.Serializer[Any]):
    action = serializers.CharField(help_text="merge or split.")
    addresses = serializers.ListField(
        child=serializers.CharField(), help_text="To merge, one of each person's. To split, those that leave."
    )
    actor = serializers.CharField(read_only=True, allow_null=True)
    made = serializers.DateTimeField(read_only=True)

    def validate_action(self, action: str) -> str:
        if action not in IdentityRuling.Action.values:
            raise serializers.ValidationError("Write merge or split.")
        return action


class Correspondents(OverviewEndpoint):
    @extend_schema(parameters=[CorrespondentsQuery], responses=CorrespondentsData)
    def get(self, request: Request) -> Response:
        """The busiest correspondents and domains, and who wrote to whom. Supervisors only."""
        asked = self.asked(CorrespondentsQuery)
        traffic = Traffic(self.access, required_directory(self.access.matter), asked["q"])
        places = traffic.busiest(asked["find"], asked["order"])
        lines = list(map(traffic.line, places[asked["offset"] :][: asked["limit"]].tolist()))
        matrix = traffic.matrix([line.person for line in lines[:IN_MATRIX]])
        figures = {"count": len(places), "people": lines, "matrix": matrix, "domains": traffic.overview.largest_domains}
        return Response(CorrespondentsData(figures).data)


class Correspondent(OverviewEndpoint):
    @extend_schema(parameters=[CorrespondentQuery], responses=CorrespondentDetail)
    def get(self, request: Request) -> Response:
        """One person's addresses, partners and months. Supervisors only."""
        asked, directory = self.asked(CorrespondentQuery), required_directory(self.access.matter)
        person, traffic = directory.meant(asked["address"]), Traffic(self.access, directory, asked["q"])
        partners = traffic.partners(person)
        figures = {
            "line": traffic.line(person.place),
            "addresses": directory.addresses_of(person),
            "count": len(partners.places),
            "partners": map(partners.line, partners.places[asked["offset"] :][: asked["limit"]].tolist()),
            "timeline": traffic.timeline(person),
            "lookalikes": map(directory.person, directory.lookalikes(person)),
        }
        return Response(CorrespondentDetail(figures).data)


class CorrespondentsDownload(OverviewEndpoint):
    @extend_schema(parameters=[CorrespondentsTable], responses=FILE)
    def get(self, request: Request) -> HttpResponseBase:
        """The tables of correspondents as a spreadsheet. Supervisors only."""
        asked = self.asked(CorrespondentsTable)
        return download_tables(self.access, asked["q"], asked["address"], asked["table"], asked["as"])


class IdentityRulings(MatterEndpoint):
    read_role = Role.SUPERVISOR
    serializer_class = IdentityRulingData

    @extend_schema(responses=IdentityRulingData(many=True))
    def get(self, request: Request) -> Response:
        """The merges and splits, in the order in which they apply."""
        return self.page_of(IdentityRuling.objects.filter(matter=self.access.matter).select_related("actor"))

    @extend_schema(responses={201: CorrespondentData})
    def post(self, request: Request) -> Response:
        """Merge people, or split addresses off one. It answers with the person that results."""
        asked = self.valid(IdentityRulingData)
        rule = merge_people if asked["action"] == IdentityRuling.Action.MERGE else split_person
        person = rule(self.access.matter, asked["addresses"], actor=self.access.user)
        return Response(CorrespondentData(person).data, status=201)
