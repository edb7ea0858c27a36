from django.urls import path

from apps.analytics.personal import api as routes
from apps.analytics.personal import views

pages = [
    path("personal-data/", views.personal_data, name="personal-data"),
    path("personal-data/download/", views.download, name="download-personal-data"),
]
api = [
    path("personal-data/", routes.PersonalSummary.as_view()),
    path("personal-data/download/", routes.PersonalDownload.as_view()),
    path("documents/<path:identifier>/personal-data/", routes.PersonalSpans.as_view()),
]
