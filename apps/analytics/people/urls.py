from django.urls import path

from apps.analytics.people import api as routes
from apps.analytics.people import views

pages = [
    path("correspondents/", views.correspondents, name="correspondents"),
    path("correspondents/person/", views.correspondent, name="correspondent"),
    path("correspondents/merge/", views.merge, name="merge-correspondents"),
    path("correspondents/split/", views.split, name="split-correspondent"),
    path("correspondents/download/", views.download, name="download-correspondents"),
]
api = [
    path("correspondents/", routes.Correspondents.as_view()),
    path("correspondents/person/", routes.Correspondent.as_view()),
    path("correspondents/rulings/", routes.IdentityRulings.as_view()),
    path("correspondents/download/", routes.CorrespondentsDownload.as_view()),
]
