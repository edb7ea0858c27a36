from django.urls import path

from apps.reports.preparation import api as routes
from apps.reports.preparation import views

pages = [
    path("preparation/", views.preparation, name="preparation"),
    path("preparation/preview/", views.show_preview, name="preparation-preview"),
    path("preparation/terms.csv", views.terms_csv, name="preparation-terms"),
    path("preparation/history.csv", views.history_csv, name="preparation-history"),
]
api = [
    path("preparation/", routes.Current.as_view()),
    path("preparation/versions/", routes.Versions.as_view()),
    path("preparation/boilerplate/", routes.Boilerplate.as_view()),
    path("preparation/preview/", routes.Preview.as_view()),
]
