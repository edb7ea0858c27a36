from django.urls import path

from apps.search.overview import api as routes
from apps.search.overview import views

pages = [
    path("overview/", views.overview, name="overview"),
    path("overview/download/", views.download, name="download-overview"),
]
api = [
    path("overview/", routes.CollectionOverview.as_view()),
    path("overview/download/", routes.OverviewDownload.as_view()),
]
