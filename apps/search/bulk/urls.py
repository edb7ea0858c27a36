from django.urls import path

from apps.search.bulk import api as routes
from apps.search.bulk import views

pages = [
    path("bulk-actions/", views.actions, name="bulk-actions"),
    path("bulk-actions/<int:pk>/undo/", views.undo, name="undo-bulk-action"),
]
api = [
    path("bulk-actions/", routes.BulkActions.as_view(), name="api-bulk-actions"),
    path("bulk-actions/<int:pk>/", routes.OneBulkAction.as_view()),
    path("bulk-actions/<int:pk>/start/", routes.StartBulkAction.as_view()),
    path("bulk-actions/<int:pk>/undo/", routes.UndoBulkAction.as_view()),
]
