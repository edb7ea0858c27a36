from django.urls import path

from apps.ingest import api as routes
from apps.ingest import views

pages = [
    path("loads/", views.loads, name="loads"),
    path("loads/<int:pk>/", views.load, name="load"),
]
api = [
    path("loads/", routes.Loads.as_view()),
    path("loads/<int:pk>/", routes.OneLoad.as_view()),
    path("loads/<int:pk>/problems/", routes.Problems.as_view()),
]
