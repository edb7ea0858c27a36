"""What the search API takes and gives."""

from typing import Any

from rest_framework import serializers

from apps.documents.spreadsheets import FORMATS
from apps.search.listing.expansions import SHOWN
from apps.search.listing.results import PAGE_SIZE

FURTHEST = 1 << 32


class QueryParameters(serializers.Serializer[Any]):
    q = serializers.CharField(
        default="", allow_blank=True, trim_whitespace=False, help_text="Empty for every document."
    )


class OrderParameters(QueryParameters):
    families = serializers.BooleanField(default=False, help_text="Include the rest of each hit's family.")
    sort = serializers.CharField(
        default="", allow_blank=True, help_text="relevance, newest, oldest, loaded or, for supervisors, score<review>."
    )


class ListParameters(OrderParameters):
    columns = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="By default, those you last chose."
    )


class SearchParameters(ListParameters):
    offset = serializers.IntegerField(min_value=0, max_value=FURTHEST, default=0)
    limit = serializers.IntegerField(min_value=0, max_value=500, default=PAGE_SIZE)


class ExportParameters(ListParameters):
    format = serializers.CharField(default="csv", help_text=" or ".join(FORMATS))


class ExpansionParameters(QueryParameters):
    offset = serializers.IntegerField(min_value=0, max_value=FURTHEST, default=0)
    limit = serializers.IntegerField(min_value=0, max_value=10_000, default=1000)


class HitParameters(OrderParameters):
    id = serializers.CharField()


class MistakeData(serializers.Serializer[Any]):
    detail = serializers.CharField()
    reason = serializers.CharField(required=False)
    start = serializers.IntegerField(
        required=False, help_text="The first character of the mistake in the query, from 0."
    )
    end = serializers.IntegerField(required=False)


class MarkedData(serializers.Serializer[Any]):
    text = serializers.CharField()
    hits = serializers.ListField(
        child=serializers.ListField(child=serializers.IntegerField()), help_text="Each one's start and end."
    )


class ResultData(serializers.Serializer[Any]):
    id = serializers.CharField(source="document.identifier")
    hit = serializers.BooleanField(help_text="False if it is listed only for its family.")
    title = MarkedData()
    snippet = MarkedData()
    snippet_is_final = serializers.BooleanField(
        source="is_final", help_text="If not, the text may have hits beyond its opening: ask `search/hits/`."
    )
    values = serializers.DictField(help_text="By column.")
    coding = serializers.DictField(help_text="By field.")


class ShareData(serializers.Serializer[Any]):
    value = serializers.CharField(source="label")
    count = serializers.IntegerField()
    filter = serializers.CharField(help_text="Add this to the query, after AND, to find those.")


class FacetData(serializers.Serializer[Any]):
    name = serializers.CharField()
    values = ShareData(many=True)
    others = serializers.IntegerField(help_text="How many rarer values there are.")


class TimelineData(serializers.Serializer[Any]):
    unit = serializers.CharField(help_text="day, month or year")
    periods = ShareData(many=True)
    outside = ShareData(many=True, help_text="Stray dates before and after, and documents without one.")


class ExpansionData(serializers.Serializer[Any]):
    pattern = serializers.CharField()
    total = serializers.IntegerField(help_text="How many words it stands for. All are searched.")
    words = serializers.DictField(
        child=serializers.IntegerField(), help_text="Commonest first, with how often each occurs."
    )


class ExpansionsData(serializers.Serializer[Any]):
    expansions = ExpansionData(many=True)


class SearchData(serializers.Serializer[Any]):
    count = serializers.IntegerField()
    hits = serializers.IntegerField(help_text="Without families. Facets and the timeline count these.")
    reading = serializers.CharField()
    expansions = ExpansionData(many=True, help_text=f"{SHOWN} words of each; `search/expansions/` has the rest.")
    sort = serializers.CharField()
    results = ResultData(many=True)
    facets = FacetData(many=True)
    timeline = TimelineData()
    not_indexed = serializers.IntegerField(help_text="Documents of a running load that cannot be found yet.")
    withheld = serializers.IntegerField(help_text="Documents that you have to code blind: they count as uncoded here.")
    caveats = serializers.ListField(
        child=serializers.CharField(), help_text="Why it may miss documents: an analysis that it used lags behind."
    )


class HitsData(serializers.Serializer[Any]):
    hits = serializers.DictField(child=serializers.IntegerField(), help_text="How many each field has.")
    snippet = MarkedData()
    previous = serializers.CharField(allow_null=True)
    next = serializers.CharField(allow_null=True)


class ListColumnData(serializers.Serializer[Any]):
    key = serializers.CharField()
    name = serializers.CharField(source="label")
    group = serializers.CharField()


class ColumnChoiceData(serializers.Serializer[Any]):
    chosen = serializers.ListField(child=serializers.CharField())
    offered = ListColumnData(many=True, read_only=True)
