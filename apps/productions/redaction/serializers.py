from typing import Any

from rest_framework import serializers
from rest_framework.fields import BooleanField, CharField, FloatField, IntegerField, ListField

from apps.productions.redaction.changing import MOST_REDACTIONS
from apps.productions.redaction.proposals import FINDERS
from apps.productions.redaction.shelves import WORDING

Data = serializers.Serializer[Any]

AREA = (
    "Of a box: left, top, right and bottom, as shares of the page. "
    "Of cells: first row, first column, last row and last column, from 0."
)


def one_of(*allowed: str, **options: Any) -> serializers.RegexField:
    words = f"One of {', '.join(allowed)}."
    return serializers.RegexField(
        f"^({'|'.join(allowed)})$", help_text=words, error_messages={"invalid": words}, **options
    )


class RedactionMarkData(Data):
    kind = one_of("box", "page", "cells", "name")
    part = IntegerField(help_text="The page or sheet, from 1.")
    area = ListField(child=FloatField(), max_length=4, default=list, help_text=AREA)
    reason = CharField(default="", allow_blank=True, help_text="If it differs from the request's.")


class RedactionData(RedactionMarkData):
    id = IntegerField()
    by = CharField(source="created_by", default="")
    created_at = serializers.DateTimeField()


class RedactionRecordData(RedactionData):
    image = CharField(source="source", help_text="SHA-256 of the image or workbook that it was made on.")
    removed = IntegerField(allow_null=True, help_text="The audit position of its removal.")
    removed_by = CharField(allow_null=True)


class RedactionRequest(Data):
    reason = CharField(default="", allow_blank=True)
    marks = RedactionMarkData(many=True, required=False, max_length=MOST_REDACTIONS)  # type: ignore[call-arg]
    words = ListField(child=IntegerField(min_value=0), required=False, help_text="Positions of words or cells.")
    pages = CharField(required=False, max_length=2000, help_text="Such as 2, 5-7.")
    cells = CharField(required=False, max_length=2000, help_text="Such as B2:D9, F:F, 4:6.")
    sheet = IntegerField(default=1, help_text="Which one `cells` are on.")
    find = one_of(*FINDERS, required=False)
    q = CharField(default="", allow_blank=True, help_text="The query, for `find=search`.")

    def get_fields(self) -> dict[str, Any]:
        seen = CharField(default="", help_text="The one that you were shown. If it has changed, the answer is 409.")
        return {**super().get_fields(), "source": seen}

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if len(attrs.keys() & {"marks", "words", "pages", "cells", "find"}) != 1:
            raise serializers.ValidationError("Give one of marks, words, pages, cells and find.")
        return attrs


class RedactionProposalData(Data):
    text = CharField()
    note = CharField()
    reason = CharField(help_text="The one that suits it, if any.")
    telling = BooleanField(help_text="False for a repeat of a word that is common in the matter.")
    keys = ListField(child=CharField(), help_text="The redacted words and phrases that it repeats.")
    count = IntegerField()
    words = ListField(child=IntegerField(), help_text="Post these to accept it.")
    marks = RedactionMarkData(many=True)


class RedactionProposalsData(Data):
    proposals = RedactionProposalData(many=True)


class RedactedFieldData(Data):
    key = CharField()
    masked = CharField(help_text="Its value without the words that are redacted.")
    cleared = BooleanField()
    needs_clearing = BooleanField()
    outgoing = CharField(help_text="What the load file gets.")

    def get_fields(self) -> dict[str, Any]:
        return {**super().get_fields(), "label": CharField()}


class RedactionStateData(Data):
    by_cell = BooleanField()
    stale = BooleanField()
    finished = BooleanField(help_text="The check blocks it until then.")
    version = IntegerField(help_text="Rises with each change.")
    sizes = ListField(
        child=ListField(child=FloatField()), help_text="Of pages in points, of sheets in columns and rows."
    )
    sheets = ListField(child=CharField())
    notes = ListField(child=CharField())
    reasons = ListField(child=CharField(), help_text="Those that can be given.")
    redactions = RedactionData(many=True)
    added = ListField(child=IntegerField(), help_text="The ids of those that this request made.")
    leftovers = IntegerField(help_text="How many telling repeats remain. The check blocks on them.")
    repeats = RedactionProposalData(many=True)
    header_words = RedactionProposalData(many=True, help_text="Repeats in the imaged header, which are covered too.")
    header_boxes = serializers.JSONField(help_text="The page and area of each.")
    released = ListField(child=CharField())
    metadata = RedactedFieldData(many=True)

    def get_fields(self) -> dict[str, Any]:
        return {**super().get_fields(), "source": CharField(help_text="SHA-256 of its frozen image or workbook.")}


class RedactionItemData(Data):
    position = IntegerField()
    text = CharField()
    area = ListField(child=FloatField(), help_text="A word's box, or a cell's row and column.")


class RedactionItemsData(Data):
    items = RedactionItemData(many=True)


class RedactionWindowQuery(Data):
    row = IntegerField(default=0, help_text="Of a sheet, 100 rows and 30 columns are given, from this corner.")
    column = IntegerField(default=0)


class RedactionFindQuery(Data):
    find = one_of(*FINDERS, default="search")
    q = CharField(default="", allow_blank=True)


class RedactionIdsData(Data):
    ids = ListField(child=IntegerField())


class RedactionVersionData(Data):
    version = IntegerField(required=False, help_text="The one that you saw. If it has changed, the answer is 409.")


class RedactionKeysData(Data):
    keys = ListField(child=CharField(trim_whitespace=False))


class RedactionReadinessData(Data):
    ready = BooleanField()
    job = IntegerField(allow_null=True, help_text="Until it is ready, the job to wait for.")


class RedactionPreviewData(Data):
    page_count = IntegerField()
    text = CharField()
    metadata = serializers.DictField(child=CharField())


class RedactionListQuery(Data):
    show = one_of(*WORDING, default="redacted")


class RedactedDocumentData(Data):
    id = CharField(source="document.identifier")
    count = IntegerField()
    reasons = ListField(child=CharField())
    leftovers = IntegerField()
    finished = BooleanField()
    stale = BooleanField()
