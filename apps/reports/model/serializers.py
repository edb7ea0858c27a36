from typing import Any

from rest_framework.serializers import BooleanField, CharField, FloatField, IntegerField, ListField, Serializer

from apps.matters.api import JobData


class TermName(Serializer[Any]):
    word = CharField(help_text="As people write it.")
    kind = CharField(help_text="Empty for a word or phrase of the text; otherwise such as Person or Month.")
    term = CharField(help_text="As the model stores it.")


class TermStrength(TermName):
    points = FloatField(help_text="What one occurrence adds to a document of middling length.")


class StrongestTerms(Serializer[Any]):
    raising = TermStrength(many=True)
    lowering = TermStrength(many=True)


class NewestTerms(Serializer[Any]):
    round = IntegerField()
    terms = StrongestTerms(allow_null=True, help_text="Null if the learner is not linear.")


class Contribution(TermName):
    part = CharField(help_text="intercept, term or others.")
    points = FloatField(help_text="In hundredths, which add up to the score.")


class ListedDocument(Serializer[Any]):
    document = CharField()
    title = CharField()


class NearExample(ListedDocument):
    relevant = BooleanField()
    similarity = FloatField(help_text="The cosine of the two documents' weighted words.")
    words = ListField(child=CharField(), help_text="Those that did most to make them alike.")


class Explanation(Serializer[Any]):
    document = CharField()
    round = IntegerField()
    learner = CharField()
    score = FloatField(help_text="In points.")
    rank = IntegerField()
    ranked = IntegerField(help_text="How many documents have a score.")
    taught_as = BooleanField(allow_null=True, help_text="Its own decision, if the model learns from that.")
    contributions = Contribution(many=True, allow_null=True, help_text="Null if the learner is not linear.")
    examples = NearExample(many=True)
    coded = IntegerField(help_text="How many examples there are.")
    compared = IntegerField(help_text="How many of them were compared with it.")


class ReplayVerdict(Serializer[Any]):
    round = IntegerField()
    same = BooleanField(help_text="Whether the replay's head has the recorded digest.")
    recorded_digest = CharField()
    digest = CharField()
    features = CharField(help_text="kept, reweighed (from the stored counts) or remade (from the documents).")
    reasons = ListField(child=CharField(), help_text="Why it is not the same.")


class HeadDocument(ListedDocument):
    rank = IntegerField()
    score = FloatField()


class ReplayAnswer(Serializer[Any]):
    replays = ReplayVerdict(many=True)
    head_size = IntegerField()
    head = HeadDocument(many=True, help_text="Its first 100.")
    terms = StrongestTerms(allow_null=True)


class FitMeasures(Serializer[Any]):
    auc = FloatField()
    recall = FloatField(help_text="Among the coded documents, at 50 points. It is not the review's recall.")
    precision = FloatField(allow_null=True)
    f1 = FloatField()


class FitAnswer(Serializer[Any]):
    replays = ReplayVerdict(many=True)
    relevant = IntegerField()
    not_relevant = IntegerField()
    folds = IntegerField()
    training = FitMeasures()
    cross_validated = FitMeasures()


class MovedDocument(ListedDocument):
    first = IntegerField(help_text="Its rank in the first round, among the documents compared.")
    second = IntegerField()


class SharedTop(Serializer[Any]):
    top = IntegerField()
    shared = IntegerField()


class MovedRanking(Serializer[Any]):
    documents = IntegerField(help_text="Those uncoded and in scope in both rounds.")
    correlation = FloatField(allow_null=True, help_text="Spearman's.")
    rose = IntegerField(help_text="Past 50 points.")
    fell = IntegerField()
    shared = SharedTop(many=True)
    risers = MovedDocument(many=True)
    fallers = MovedDocument(many=True)


class MovedTerm(TermName):
    first = FloatField(help_text="Points for one occurrence, in the first round.")
    second = FloatField()


class MovedTerms(Serializer[Any]):
    risers = MovedTerm(many=True)
    fallers = MovedTerm(many=True)


class ComparisonAnswer(Serializer[Any]):
    replays = ReplayVerdict(many=True)
    ranking = MovedRanking()
    terms = MovedTerms(allow_null=True, help_text="Null unless both learners are linear.")


class RoundReplay(Serializer[Any]):
    job = JobData()
    answer = ReplayAnswer(allow_null=True, help_text="Null until the job is done.")


class RoundFit(Serializer[Any]):
    job = JobData()
    answer = FitAnswer(allow_null=True, help_text="Null until the job is done.")


class RoundComparison(Serializer[Any]):
    job = JobData()
    answer = ComparisonAnswer(allow_null=True, help_text="Null until the job is done.")
