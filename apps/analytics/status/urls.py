from django.urls import path

from apps.analytics.status import api as routes
from apps.analytics.status import views

pages = [path("analyses/", views.analyses, name="analyses"), path("analyses/run/", views.run, name="run-analyses")]
api = [path("analyses/", routes.Analyses.as_view())]
