from django.urls import path

from apps.reports import api as routes
from apps.reports import views
from apps.reports.learning import views as learning
from apps.reports.model import urls as model
from apps.reports.pack import urls as pack
from apps.reports.preparation import urls as preparation
from apps.reports.studies import urls as studies

pages = [
    *pack.pages,
    *studies.pages,
    *preparation.pages,
    path("reviews/<int:pk>/", views.dashboard, name="dashboard"),
    path("reviews/<int:pk>/missed/", views.missed, name="missed"),
    path("reviews/<int:pk>/model/learner/", learning.learner, name="learner"),
    path("reviews/<int:pk>/model/learners.csv", learning.estimates, name="learner-estimates"),
    *model.pages,
]
api = [
    *pack.api,
    *model.api,
    *studies.api,
    *preparation.api,
    path("reviews/<int:pk>/dashboard/", routes.ReviewDashboard.as_view()),
    path(
        "reviews/<int:pk>/dashboard/<slug:table>.<slug:ending>",
        routes.DashboardDownload.as_view(),
        name="api-dashboard-table",
    ),
    path("reviews/<int:pk>/missed/", routes.MissedDocuments.as_view()),
    path("reviews/<int:pk>/missed.<slug:ending>", routes.MissedDownload.as_view(), name="api-missed-table"),
    path("reviews/<int:pk>/missed/topics.<slug:ending>", routes.TopicCheckDownload.as_view(), name="api-topic-check"),
]
