from django.urls import path

from apps.modeling import api as routes
from apps.modeling import views
from apps.modeling.learning.api import ReviewLearner

pages = [
    path("reviews/new/", views.new_review, name="new-review"),
    path("reviews/<int:pk>/request/", views.revise, name="revise"),
    path("reviews/<int:pk>/settings/", views.settings, name="review-settings"),
]
api = [
    path("reviews/", routes.Reviews.as_view()),
    path("reviews/<int:pk>/", routes.OneReview.as_view(), name="api-review"),
    path("reviews/<int:pk>/requests/", routes.Requests.as_view()),
    path("reviews/<int:pk>/learner/", ReviewLearner.as_view()),
    path("reviews/<int:pk>/rounds/", routes.Rounds.as_view()),
    path("documents/<path:identifier>/scores/", routes.Scores.as_view()),
]
