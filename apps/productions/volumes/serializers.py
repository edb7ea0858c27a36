from typing import Any

from rest_framework import serializers

from apps.matters.api import JobData
from apps.productions.core.bates import MOST_PADDING
from apps.productions.core.findings import RULES
from apps.productions.models import Overlay, SavedSpecification
from apps.productions.volumes.forms import MOST_START

CHOICES = "Those left out have their defaults. The manual lists them."


class SpecificationData(serializers.ModelSerializer[SavedSpecification]):
    choices = serializers.DictField(default=dict, help_text=CHOICES)

    class Meta:
        model = SavedSpecification
        fields = ["id", "name", "choices"]


class NewProductionData(serializers.Serializer[Any]):
    query = serializers.CharField()
    prefix = serializers.CharField(max_length=40)
    specification = serializers.CharField(default="", allow_blank=True, help_text="The name of a saved one.")
    choices = serializers.DictField(default=dict, help_text="Changes to that specification, or to the standard one.")
    padding = serializers.IntegerField(default=None, allow_null=True, min_value=1, max_value=MOST_PADDING)
    start = serializers.IntegerField(default=None, allow_null=True, min_value=1, max_value=MOST_START)


class CountedSetData(serializers.Serializer[Any]):
    name = serializers.CharField()
    label = serializers.CharField()  # type: ignore[assignment]
    count = serializers.IntegerField()
    query = serializers.CharField(help_text="The search that finds them.")


class BlockedDocumentData(serializers.Serializer[Any]):
    document = serializers.CharField()
    causes = serializers.ListField(child=serializers.CharField())


class CheckFindingData(serializers.Serializer[Any]):
    rule = serializers.CharField(help_text=f"One of {', '.join(RULES)}.")
    title = serializers.CharField()
    sentence = serializers.CharField()
    remedy = serializers.CharField()
    overridable = serializers.BooleanField()
    count = serializers.IntegerField()
    query = serializers.CharField(help_text="The search that finds its documents.")
    sources_query = serializers.CharField(allow_null=True, help_text="That for the documents that are the reason.")
    examples = BlockedDocumentData(many=True)


class CheckOverrideData(serializers.Serializer[Any]):
    reason = serializers.CharField()
    by = serializers.CharField(allow_null=True)
    at = serializers.DateTimeField()
    covers = CountedSetData(many=True)


class NewCheckOverrideData(serializers.Serializer[Any]):
    rules = serializers.ListField(child=serializers.CharField())
    reason = serializers.CharField()
    seen = serializers.IntegerField(help_text="The `checked` of the result that is overridden.")


class ProductionCheckData(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    query = serializers.CharField()
    step = serializers.CharField(help_text="What `job` does: check, stage or finalise.")
    job = JobData()
    checked = serializers.IntegerField(allow_null=True, help_text="Rises with each result. Null until the first.")
    forms = CountedSetData(many=True)
    remarks = CountedSetData(many=True, help_text="They block nothing.")
    caveats = serializers.ListField(child=serializers.CharField())
    findings = CheckFindingData(many=True)
    overrides = CheckOverrideData(many=True)
    volume = serializers.IntegerField(allow_null=True, source="volume_id")


class ProductionVolumeData(serializers.Serializer[Any]):
    id = serializers.IntegerField()
    name = serializers.CharField()
    state = serializers.CharField(help_text="building, staged, final or discarded.")
    query = serializers.CharField()
    specification = serializers.DictField()
    bates_range = serializers.CharField()
    first = serializers.IntegerField(allow_null=True, help_text="The counter of its first page.")
    pages = serializers.IntegerField()
    size = serializers.IntegerField()
    manifest_sha256 = serializers.CharField()
    recipient = serializers.CharField()
    produced_on = serializers.DateField(allow_null=True)
    blocked_by = serializers.CharField(help_text="Why it may no longer be downloaded.")
    job = JobData(allow_null=True)
    forms = CountedSetData(many=True)
    overrides = CheckOverrideData(many=True)


class FinalisingData(serializers.Serializer[Any]):
    recipient = serializers.CharField(max_length=200)
    produced_on = serializers.DateField(default=None, allow_null=True, help_text="Today, if it is left out.")


class ProducedDocumentData(serializers.Serializer[Any]):
    document = serializers.CharField()
    begin = serializers.CharField()
    end = serializers.CharField()
    pages = serializers.IntegerField()
    form = serializers.CharField(allow_null=True, help_text="Null while you have it to code blind.")
    warning = serializers.CharField()


class AppearanceData(serializers.Serializer[Any]):
    volume = serializers.CharField()
    state = serializers.CharField(source="volume.state")
    recipient = serializers.CharField(source="volume.recipient")
    produced_on = serializers.DateField(source="volume.produced_on", allow_null=True)
    begin = serializers.CharField()
    end = serializers.CharField()
    form = serializers.CharField(allow_null=True)
    replaced_as = serializers.CharField(allow_null=True)


class CustodianOverlayData(serializers.ModelSerializer[Overlay]):
    class Meta:
        model = Overlay
        fields = ["id", "name", "rows", "sha256", "created_at"]
