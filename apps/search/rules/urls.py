from django.urls import path

from apps.search.rules import api as routes
from apps.search.rules import views

pages = [
    path("rule-bases/", views.bases, name="rule-bases"),
    path("rule-bases/new/", views.new_base, name="new-rule-base"),
    path("rule-bases/<int:pk>/", views.base, name="rule-base"),
    path("rule-bases/<int:pk>/count/", views.count, name="rule-base-count"),
    path("rule-bases/<int:pk>/delete/", views.delete, name="rule-base-delete"),
    path("rule-bases/<int:pk>/words/", views.words, name="rule-base-words"),
]
api = [
    path("rule-bases/", routes.RuleBases.as_view()),
    path("rule-bases/<int:pk>/", routes.OneRuleBase.as_view()),
    path("rule-bases/<int:pk>/rules/", routes.Rules.as_view(), name="api-rules"),
    path("rule-bases/<int:pk>/count/", routes.RuleBaseCount.as_view()),
    path("rule-bases/<int:pk>/words/", routes.RuleBaseWords.as_view()),
]
