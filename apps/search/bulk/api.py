from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.matters.api import JobData
from apps.matters.endpoints import MatterEndpoint
from apps.matters.models import Matter, Role
from apps.search.bulk import applying, previewing
from apps.search.models import BulkAction


def actions_of(matter: Matter) -> QuerySet[BulkAction]:
    return matter.bulk_actions.select_related("created_by", "counting", "job", "undo_job").order_by("-pk")


def named_values(action: BulkAction) -> dict[str, Any]:
    names = {field.pk: field.name for field in action.matter.fields.all()}
    return {names[field]: value for field, value in action.values}


class NewBulkAction(serializers.Serializer[Any]):
    q = serializers.CharField(required=False, allow_blank=True, help_text="A query. An empty one is every document.")
    families = serializers.BooleanField(default=False, help_text="With `q`: the rest of each hit's family too.")
    documents = serializers.ListField(
        child=serializers.CharField(trim_whitespace=False),
        required=False,
        max_length=previewing.MOST_TICKED,
        help_text="Ids, in place of `q`.",
    )
    values = serializers.DictField(help_text="By field name. Null clears a field.")
    train = serializers.BooleanField(default=False, help_text="Let models learn from these, though nobody read them.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if stray := set(self.initial_data) - set(self.fields):
            raise serializers.ValidationError({min(stray): "This is not part of a bulk action."})
        if ("q" in attrs) == ("documents" in attrs) or (attrs["families"] and "documents" in attrs):
            raise serializers.ValidationError("Give either `q`, with or without `families`, or `documents`.")
        return attrs


class BulkStart(serializers.Serializer[Any]):
    allow = serializers.ListField(
        child=serializers.ChoiceField(previewing.OBSTACLES), default=list, help_text="The obstacles to overrule."
    )


class BulkGroup(serializers.Serializer[Any]):
    obstacles = serializers.ListField(child=serializers.CharField())
    documents = serializers.IntegerField()


class BulkCounts(serializers.Serializer[Any]):
    will_change = serializers.IntegerField(help_text="With no obstacle overruled.")
    same = serializers.IntegerField(help_text="These have the values already.")
    higher_level = serializers.IntegerField(help_text="Decided otherwise at a higher level of review: always kept.")
    read = serializers.IntegerField(help_text="A person decided otherwise, here or in an imported file.")
    privilege = serializers.IntegerField(help_text="A privilege call would be lowered.")
    requirements = serializers.ListField(child=serializers.CharField(), help_text="Those that would not be met.")
    groups = BulkGroup(many=True, help_text="A group is coded if all its obstacles are overruled.")

    def get_fields(self) -> dict[str, Any]:
        required = serializers.IntegerField(help_text="A required field would be left empty.")
        return {**super().get_fields(), "required": required}


class BulkActionData(serializers.ModelSerializer[BulkAction]):
    created_by = serializers.CharField(source="created_by.username")
    state = serializers.CharField(help_text="counting, preview, coding, coded, undoing, undone or failed.")
    values = serializers.SerializerMethodField()
    counts = BulkCounts(allow_null=True)
    job = JobData(source="latest_job", allow_null=True)

    class Meta:
        model = BulkAction
        fields = ["id", "state", "created_by", "created_at", "query", "families", "values", "train", "selected"]
        fields += ["counts", "allowed", "job", "coded", "passed_over", "undone", "decided_since", "propagation"]

    @extend_schema_field(serializers.DictField())
    def get_values(self, action: BulkAction) -> dict[str, Any]:
        return named_values(action)


class BulkEndpoint(MatterEndpoint):
    read_role = Role.SUPERVISOR
    serializer_class = BulkActionData

    def bulk_action(self, pk: int) -> BulkAction:
        return get_object_or_404(actions_of(self.access.matter), pk=pk)


class BulkActions(BulkEndpoint):
    @extend_schema(responses=BulkActionData(many=True))
    def get(self, request: Request) -> Response:
        """The bulk actions that have been started, newest first. Supervisors only."""
        return self.page_of(actions_of(self.access.matter).exclude(job=None).prefetch_related("matter__fields"))

    @extend_schema(request=NewBulkAction, responses={201: BulkActionData})
    def post(self, request: Request) -> Response:
        """Preview bulk coding. This fixes the set of documents, and codes nothing."""
        matter, body = self.access.matter, self.valid(NewBulkAction)
        if "q" in body:
            selection = previewing.found_by(matter, body["q"], families=body["families"])
        else:
            selection = previewing.ticked(matter, body["documents"])
        action = previewing.preview(matter, selection, body["values"], train=body["train"], actor=self.access.user)
        return Response(BulkActionData(action).data, 201)


class OneBulkAction(BulkEndpoint):
    def get(self, request: Request, pk: int) -> Response:
        """A bulk action's preview, and how far it has come."""
        return Response(BulkActionData(self.bulk_action(pk)).data)


class StartBulkAction(BulkEndpoint):
    @extend_schema(request=BulkStart, responses={202: BulkActionData})
    def post(self, request: Request, pk: int) -> Response:
        """Code the documents that were previewed. Sending it again adds nothing."""
        action = self.bulk_action(pk)
        applying.start(action, allow=self.valid(BulkStart)["allow"], actor=self.access.user)
        return Response(BulkActionData(action).data, 202)


class UndoBulkAction(BulkEndpoint):
    @extend_schema(request=None, responses={202: BulkActionData})
    def post(self, request: Request, pk: int) -> Response:
        """Stop it, and take back all that it coded. Later decisions stand."""
        action = self.bulk_action(pk)
        applying.start_undo(action, actor=self.access.user)
        return Response(BulkActionData(action).data, 202)
