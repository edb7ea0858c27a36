from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.matters.api import JobData
from apps.matters.endpoints import MatterEndpoint
from apps.matters.errors import Refusal
from apps.matters.models import Role
from apps.search.models import RuleBase
from apps.search.rules.assessing import is_behind
from apps.search.rules.bases import MOST_RULES, access_base, add_rule, count_again, delete_base, save_base
from apps.search.rules.words import Words, phrase_query
from apps.search.terms.api import YesNoField

WEIGHT = "Positive for relevant, negative for not. Of an ordered rule, only the sign counts."


class RuleData(serializers.Serializer[Any]):
    query = serializers.CharField()
    weight = serializers.FloatField(default=1, help_text=WEIGHT)

    def validate(self, rule: dict[str, Any]) -> dict[str, Any]:
        # A PATCH makes every field optional, those of its rules too.
        if "query" not in rule:
            raise serializers.ValidationError("A rule needs a query.")
        return {"query": rule["query"], "weight": rule.get("weight", 1)}


class NewRule(serializers.Serializer[Any]):
    query = serializers.CharField(required=False)
    phrase = serializers.CharField(required=False, max_length=1000, help_text="Or text, to be found as it stands.")
    weight = serializers.FloatField(default=1, help_text=WEIGHT)


class RuleBaseDefinition(serializers.Serializer[Any]):
    name = serializers.CharField(max_length=200)
    method = serializers.ChoiceField(RuleBase.Method.choices, required=False)
    threshold = serializers.FloatField(required=False, help_text="The least sum that is relevant, if weighted.")
    scope = serializers.CharField(required=False, allow_blank=True, help_text="A query.")
    field = YesNoField(required=False, allow_null=True, help_text="A yes/no field to compare it with.")
    rules = serializers.ListField(child=RuleData(), required=False, max_length=MOST_RULES)
    version = serializers.IntegerField(
        required=False, min_value=0, max_value=1 << 30, help_text="A change that names an earlier one is refused."
    )


class RuleBaseData(RuleBaseDefinition):
    id = serializers.IntegerField()
    job = JobData()
    counted_at = serializers.DateTimeField(allow_null=True)
    assessment = serializers.DictField(allow_null=True, help_text="Against the coding so far; null until counted.")
    behind = serializers.SerializerMethodField(help_text="Documents were coded or loaded after it was counted.")

    def get_behind(self, base: RuleBase) -> bool:
        return is_behind(base)


class WordsAsked(serializers.Serializer[Any]):
    prefix = serializers.CharField(default="", allow_blank=True, help_text="If none, the words that best separate.")
    after = serializers.CharField(default="", allow_blank=True)


class WordData(serializers.Serializer[Any]):
    query = serializers.CharField()
    documents = serializers.IntegerField()
    relevant = serializers.IntegerField()
    not_relevant = serializers.IntegerField()
    speaks_for = serializers.BooleanField()


class WordsData(serializers.Serializer[Any]):
    words = WordData(many=True)
    after = serializers.CharField(help_text="For the next page; empty on the last.")


class RuleBaseEndpoint(MatterEndpoint):
    read_role = Role.SUPERVISOR
    serializer_class = RuleBaseData


class RuleBases(RuleBaseEndpoint):
    @extend_schema(responses=RuleBaseData(many=True))
    def get(self, request: Request) -> Response:
        """The matter's rule bases."""
        return self.page_of(self.access.matter.rule_bases.select_related("job", "field"))

    @extend_schema(request=RuleBaseDefinition, responses={201: RuleBaseData})
    def post(self, request: Request) -> Response:
        """Make a rule base. It has its `assessment` when its job is done."""
        definition = self.valid(RuleBaseDefinition) | {"version": None}
        base = save_base(RuleBase(matter=self.access.matter), **definition, actor=self.access.user)
        return Response(RuleBaseData(base).data, 201)


class OneRuleBase(RuleBaseEndpoint):
    def get(self, request: Request, pk: int) -> Response:
        """A rule base, and how it stood against the coding when it was last counted."""
        return Response(RuleBaseData(access_base(self.access.matter, pk)).data)

    @extend_schema(request=RuleBaseDefinition)
    def patch(self, request: Request, pk: int) -> Response:
        """Change it. `rules` replaces them all."""
        base, changes = access_base(self.access.matter, pk), self.valid(RuleBaseDefinition, partial=True)
        return Response(RuleBaseData(save_base(base, **changes, actor=self.access.user)).data)

    def delete(self, request: Request, pk: int) -> Response:
        """Delete it, unless it drives a review."""
        delete_base(access_base(self.access.matter, pk), actor=self.access.user)
        return Response(status=204)


class Rules(RuleBaseEndpoint):
    @extend_schema(request=NewRule, responses={201: RuleBaseData})
    def post(self, request: Request, pk: int) -> Response:
        """Add a rule at the end."""
        base, body = access_base(self.access.matter, pk), self.valid(NewRule)
        query = body.get("query") or phrase_query(body.get("phrase", ""))
        if not query or {"query", "phrase"} <= body.keys():
            raise Refusal("Give either a query, or a phrase with a letter or digit in it.")
        return Response(RuleBaseData(add_rule(base, query, weight=body["weight"], actor=self.access.user)).data, 201)


class RuleBaseCount(RuleBaseEndpoint):
    @extend_schema(request=None, responses={202: RuleBaseData})
    def post(self, request: Request, pk: int) -> Response:
        """Count it again, against today's documents and coding."""
        base = count_again(access_base(self.access.matter, pk), actor=self.access.user)
        return Response(RuleBaseData(base).data, 202)


class RuleBaseWords(RuleBaseEndpoint):
    @extend_schema(parameters=[WordsAsked], responses=WordsData)
    def get(self, request: Request, pk: int) -> Response:
        """Words to build rules from, with their counts in the scope."""
        words, given = Words(access_base(self.access.matter, pk)), self.asked(WordsAsked)
        entries, after = words.starting(**given) if given["prefix"] else (words.separating(), "")
        return Response(WordsData({"words": entries, "after": after}).data)
