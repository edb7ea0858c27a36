from django.urls import path

from apps.reports import api as routes
from apps.reports import views

pages = [path("reviews/<int:pk>/", views.dashboard, name="dashboard")]
api = [path("reviews/<int:pk>/dashboard/", routes.ReviewDashboard.as_view())]
