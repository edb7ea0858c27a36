from dataclasses import fields
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.documents.viewing import access_document
from apps.matters.endpoints import MatterEndpoint
from apps.matters.models import Role
from apps.matters.readings import record_view
from apps.modeling.core.preparation import CHOICES, Preparation
from apps.modeling.preparation.changes import MAX_REASON, change_preparation, history, refusing_bad_options
from apps.modeling.preparation.models import in_force
from apps.modeling.preparation.previews import preview
from apps.modeling.preparation.samples import boilerplate_of


class PreparationOptions(serializers.Serializer[Any]):
    """In a request, an option that is left out stays as it is in force."""

    def get_fields(self) -> dict[str, Any]:
        return {option.name: _field(option.name, option.default) for option in fields(Preparation)}

    def to_internal_value(self, data: Any) -> Any:
        # A misspelt option is passed on, to be refused by name and not ignored.
        known = super().to_internal_value(data)
        return {name: known.get(name) for name in data}


def _field(name: str, default: Any) -> Any:
    help_text = f"One of {', '.join(map(str, CHOICES[name]))}." if name in CHOICES else None
    if isinstance(default, tuple):
        return serializers.ListField(child=serializers.CharField(), required=False)
    kinds = {bool: serializers.BooleanField, int: serializers.IntegerField, str: serializers.CharField}
    return kinds[type(default)](required=False, help_text=help_text)


class PreparationChange(serializers.Serializer[Any]):
    options = PreparationOptions()
    reason = serializers.CharField(max_length=MAX_REASON, default="", allow_blank=True)


class PreparationTrial(serializers.Serializer[Any]):
    document = serializers.CharField(max_length=255)
    options = PreparationOptions(default=dict)


class PassageData(serializers.Serializer[Any]):
    id = serializers.CharField(help_text="Put it in the option `spared` to keep the passage in the texts.")
    text = serializers.CharField()
    documents = serializers.IntegerField(help_text="Those of the sample that have it.")


class PreparationData(serializers.Serializer[Any]):
    version = serializers.IntegerField(source="record.version", help_text="0 is the defaults.")
    state = serializers.CharField(help_text="building, failed, in force or replaced.")
    options = PreparationOptions(source="record.preparation")
    changes = serializers.DictField(help_text="From the version in force before it.")
    passages = PassageData(source="record.learnt", many=True)
    reason = serializers.CharField(source="record.reason")
    job = serializers.IntegerField(source="record.job_id", allow_null=True)
    created_by = serializers.CharField(source="record.created_by", allow_null=True)
    in_force_at = serializers.DateTimeField(source="record.in_force_at", allow_null=True)
    rounds = serializers.IntegerField(help_text="How many rounds have used it.")


class PreparedPart(serializers.Serializer[Any]):
    text = serializers.CharField()
    removed = serializers.BooleanField()


class PreparedWord(serializers.Serializer[Any]):
    word = serializers.CharField()
    term = serializers.CharField(help_text="Empty if the word is dropped.")


class PreparedTerm(serializers.Serializer[Any]):
    term = serializers.CharField()
    block = serializers.CharField(help_text="words or metadata.")
    count = serializers.IntegerField()
    tf = serializers.FloatField()
    idf = serializers.FloatField()
    weight = serializers.FloatField()


class PreparedDocument(serializers.Serializer[Any]):
    parts = PreparedPart(many=True, help_text="The text, with its boilerplate marked.")
    cut = serializers.BooleanField(help_text="The text goes on beyond `parts`.")
    replaced = PreparedWord(many=True, help_text="The first amounts, dates and numbers that became tokens.")
    words = PreparedWord(many=True, help_text="The first words.")
    phrases = serializers.ListField(child=serializers.CharField())
    grams = serializers.ListField(child=serializers.CharField())
    terms = PreparedTerm(many=True)
    estimated = serializers.BooleanField(help_text="Idf is from a sample, as these options are not in force.")
    documents = serializers.IntegerField(help_text="How many idf is from.")


class PreparationEndpoint(MatterEndpoint):
    read_role = Role.SUPERVISOR
    pagination_class = None

    def chosen(self, options: dict[str, Any]) -> Preparation:
        with refusing_bad_options():
            return in_force(self.access.matter).preparation.changed(options)


class Current(PreparationEndpoint):
    serializer_class = PreparationData

    def get(self, request: Request) -> Response:
        """The text preparation in force. Supervisors only."""
        current = next(entry for entry in history(self.access.matter) if entry.state == "in force")
        return Response(PreparationData(current).data)

    @extend_schema(request=PreparationChange, responses={202: PreparationData})
    def post(self, request: Request) -> Response:
        """Save a new version. It comes into force when its job ends. Supervisors only."""
        change, matter = self.valid(PreparationChange), self.access.matter
        change_preparation(matter, self.chosen(change["options"]), reason=change["reason"], actor=self.access.user)
        return Response(PreparationData(history(matter)[0]).data, 202)


class Versions(PreparationEndpoint):
    @extend_schema(responses=PreparationData(many=True))
    def get(self, request: Request) -> Response:
        """Every version of the text preparation, newest first. Supervisors only."""
        return Response(PreparationData(history(self.access.matter), many=True).data)


class Boilerplate(PreparationEndpoint):
    @extend_schema(responses=PassageData(many=True))
    def get(self, request: Request) -> Response:
        """The repeated passages that a version saved now would learn. Supervisors only."""
        return Response(PassageData(boilerplate_of(self.access.matter), many=True).data)


class Preview(PreparationEndpoint):
    @extend_schema(request=PreparationTrial, responses=PreparedDocument)
    def post(self, request: Request) -> Response:
        """Each step from a document's text to its weighted terms. Nothing is saved. Supervisors only."""
        trial = self.valid(PreparationTrial)
        document = access_document(self.access, identifier=trial["document"])
        record_view(self.access, document, "terms")
        return Response(PreparedDocument(preview(document, self.chosen(trial["options"]))).data)
