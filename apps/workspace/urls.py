from django.urls import URLPattern, path

from apps.workspace import views
from apps.workspace.auditlog import api as log_routes
from apps.workspace.auditlog import views as log_views
from apps.workspace.watching import views as watching

pages = [path("", views.home, name="matter")]
api: list[URLPattern] = []

pages += [
    path("audit/", log_views.log, name="audit"),
    path("documents/<int:number>/history/", log_views.history, name="document-history"),
]
api += [
    path("audit/", log_routes.AuditLog.as_view()),
    path("audit/export.<slug:ending>", log_routes.AuditExport.as_view()),
    path("documents/<path:identifier>/history/", log_routes.DocumentHistory.as_view()),
]
status = [path("status/", watching.status, name="status"), path("api/v1/status/", watching.SiteStatus.as_view())]
