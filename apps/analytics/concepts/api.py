from typing import Any

from rest_framework import serializers

from apps.analytics.concepts.asking import LONGEST_TEXT
from apps.analytics.concepts.results import Asked, find_alike, find_terms
from apps.search.listing.api import Question, described
from apps.search.listing.results import PAGE_SIZE


class ConceptQuestion(serializers.Serializer[Any]):
    text = serializers.CharField(default="", allow_blank=True, max_length=LONGEST_TEXT, help_text="Words or a passage.")
    like = serializers.CharField(default="", allow_blank=True, help_text="A document's id, in place of a text.")
    within = serializers.CharField(default="", allow_blank=True, help_text="A query that the results must match too.")
    least = serializers.IntegerField(default=None, allow_null=True, min_value=1, max_value=100)
    lacking = serializers.BooleanField(default=False, help_text="Only documents with none of the text's words.")


class ConceptParameters(ConceptQuestion):
    offset = serializers.IntegerField(default=0, min_value=0, max_value=2**31)
    limit = serializers.IntegerField(default=PAGE_SIZE, min_value=0, max_value=200)


class AlikeDocumentData(serializers.Serializer[Any]):
    id = serializers.CharField(source="row.document.identifier")
    title = serializers.CharField(source="row.document.title")
    snippet = serializers.CharField(source="excerpt.snippet.html", help_text="HTML, with the hits in <mark>.")
    likeness = serializers.IntegerField(help_text="From 0 to 100.")
    lacks_words = serializers.BooleanField(allow_null=True, help_text="Null for a passage or a document.")


class AlikeData(serializers.Serializer[Any]):
    query = serializers.CharField(help_text="It finds the same in any other search.")
    count = serializers.IntegerField()
    words = serializers.ListField(child=serializers.CharField(), help_text="Those that `lacks_words` is about.")
    counted = serializers.IntegerField(help_text="How many of the most alike `lacking` is counted among.")
    lacking = serializers.IntegerField(allow_null=True)
    results = AlikeDocumentData(many=True)


class RelatedTermData(serializers.Serializer[Any]):
    term = serializers.CharField(help_text="As a query, or a line of a search-term report.")
    is_phrase = serializers.BooleanField()
    hits = serializers.IntegerField(help_text="Documents in the whole matter.")
    new = serializers.IntegerField(allow_null=True, help_text="Those of them with none of the text's words.")


class RelatedTermsData(serializers.Serializer[Any]):
    terms = RelatedTermData(many=True)


@described
class Alike(Question):
    """The documents most like some words, a passage or a document. It answers 409 until the concepts are analysed."""

    parameters, serializer_class = ConceptParameters, AlikeData

    def answer(self, **given: Any) -> Any:
        paging = {name: given.pop(name) for name in ("offset", "limit")}
        return find_alike(self.access, Asked(**given), **paging)


@described
class RelatedTerms(Question):
    """The words and phrases that go with some words, a passage or a document, and how many documents have each."""

    parameters, serializer_class = ConceptQuestion, RelatedTermsData

    def answer(self, **given: Any) -> Any:
        return {"terms": find_terms(self.access, Asked(**given))}
