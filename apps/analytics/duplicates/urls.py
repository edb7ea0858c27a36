from django.urls import path

from apps.analytics.duplicates import api as routes
from apps.analytics.duplicates import views

pages = [
    path("duplicates/", views.groups, name="duplicates"),
    path("duplicates/inconsistent/", views.report, name="inconsistencies"),
    path("duplicates/inconsistent/download/", views.download, name="download-inconsistencies"),
    path("duplicates/inconsistent/queue/", views.queue, name="queue-inconsistencies"),
    path("documents/<int:number>/difference/<int:other>/", views.difference, name="difference"),
    path("documents/<int:number>/propagate/", views.propagate, name="propagate"),
    path("propagations/<int:pk>/", views.propagation, name="propagation"),
]
api = [
    path("documents/<path:identifier>/duplicates/", routes.DocumentDuplicates.as_view()),
    path("duplicates/", routes.DuplicateGroups.as_view()),
    path("difference/", routes.DocumentDifference.as_view()),
    path("propagations/", routes.Propagations.as_view()),
    path("inconsistencies/", routes.Inconsistencies.as_view()),
    path("inconsistencies/table/", routes.InconsistencyTable.as_view()),
    path("inconsistencies/queues/", routes.InconsistencyQueues.as_view()),
]
