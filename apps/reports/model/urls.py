from django.urls import path

from apps.reports.model import api as routes
from apps.reports.model import views

MODEL, ROUND = "reviews/<int:pk>/model/", "reviews/<int:pk>/rounds/<int:number>/"

pages = [
    path(MODEL, views.model, name="model"),
    path(f"{MODEL}documents/", views.find_document, name="model-find"),
    path(f"{MODEL}documents/<int:number>/", views.explanation, name="model-explanation"),
    path(f"{MODEL}rounds/", views.rounds, name="model-rounds"),
    path(f"{MODEL}rounds/<int:number>/", views.one_round, name="model-round"),
    path(f"{MODEL}rounds/<int:number>/comparison/<int:other>/", views.comparison, name="model-comparison"),
]
api = [
    path("reviews/<int:pk>/terms/", routes.Terms.as_view()),
    path("reviews/<int:pk>/terms.<slug:ending>", routes.TermsDownload.as_view(), name="api-model-terms"),
    path("reviews/<int:pk>/documents/<path:identifier>/explanation/", routes.DocumentExplanation.as_view()),
    path(
        "reviews/<int:pk>/documents/<path:identifier>/explanation.<slug:ending>",
        routes.ExplanationDownload.as_view(),
        name="api-model-explanation",
    ),
    path("reviews/<int:pk>/rounds.<slug:ending>", routes.RoundsDownload.as_view(), name="api-model-rounds"),
    path(f"{ROUND}replay/", routes.Replays.as_view()),
    path(f"{ROUND}replay.<slug:ending>", routes.ReplayDownload.as_view(), name="api-model-replay"),
    path(f"{ROUND}fit/", routes.Fits.as_view()),
    path(f"{ROUND}fit.<slug:ending>", routes.FitDownload.as_view(), name="api-model-fit"),
    path(f"{ROUND}comparison/<int:other>/", routes.Comparisons.as_view()),
    path(
        f"{ROUND}comparison/<int:other>.<slug:ending>", routes.ComparisonDownload.as_view(), name="api-model-comparison"
    ),
]
