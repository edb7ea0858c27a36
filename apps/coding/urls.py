from django.urls import path

from apps.coding import api as routes
from apps.coding import views

pages = [
    path("fields/", views.fields, name="fields"),
    path("fields/new/", views.edit_field, name="new-field"),
    path("fields/<int:pk>/", views.edit_field, name="field"),
    path("history/", views.own_history, name="history"),
    path("imports/", views.imports, name="imports"),
]
api = [
    path("fields/", routes.Fields.as_view()),
    path("fields/<int:pk>/", routes.OneField.as_view()),
    path("documents/<path:identifier>/coding/", routes.DocumentCoding.as_view(), name="api-coding"),
    path("decisions/", routes.OwnDecisions.as_view()),
    path("decisions/undo/", routes.UndoCoding.as_view(), name="api-undo-coding"),
    path("imports/", routes.Imports.as_view()),
]
