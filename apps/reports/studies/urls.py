from django.urls import path

from apps.reports.studies import api as routes
from apps.reports.studies import views

pages = [
    path("reviews/<int:pk>/model/studies/", views.studies, name="studies"),
    path("reviews/<int:pk>/model/studies/new/", views.new_study, name="new-study"),
    path("reviews/<int:pk>/model/studies/<int:study>/", views.study, name="study"),
    path("reviews/<int:pk>/model/studies/<int:study>/start/", views.start, name="start-study"),
    path("reviews/<int:pk>/model/studies/<int:study>/cancel/", views.cancel, name="cancel-study"),
]
api = [
    path("reviews/<int:pk>/studies/", routes.Studies.as_view()),
    path("reviews/<int:pk>/studies/<int:study>/", routes.OneStudy.as_view()),
    path("reviews/<int:pk>/studies/<int:study>/start/", routes.StudyStart.as_view()),
    path("reviews/<int:pk>/studies/<int:study>/cancel/", routes.StudyCancel.as_view()),
    path(
        "reviews/<int:pk>/studies/<int:study>/<slug:table>.<slug:ending>",
        routes.StudyDownload.as_view(),
        name="api-study-table",
    ),
]
