from django.urls import path

from apps.queues.suggestions import api as routes
from apps.queues.suggestions import views

pages = [
    path("suggestions/", views.suggestions, name="suggestions"),
    path("suggestions/<int:pk>/", views.switch, name="switch-suggestions"),
]
api = [
    path("suggestions/", routes.Suggesters.as_view()),
    path("suggestions.<slug:ending>", routes.SuggesterTable.as_view(), name="api-suggestion-table"),
    path("suggestions/<int:pk>/", routes.OneSuggester.as_view()),
    path("documents/<path:identifier>/suggestions/", routes.DocumentSuggestions.as_view()),
]
