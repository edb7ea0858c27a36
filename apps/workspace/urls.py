from django.urls import path

from apps.workspace import views
from apps.workspace.auditlog import api as log_routes
from apps.workspace.auditlog import views as log_views
from apps.workspace.guide.api import Next
from apps.workspace.keeping import api as keeping_routes
from apps.workspace.keeping import views as keeping
from apps.workspace.watching import views as watching
from apps.workspace.watching.api import SiteStatus

pages = [path("", views.home, name="matter")]
api = [path("next/", Next.as_view())]

pages += [
    path("audit/", log_views.log, name="audit"),
    path("documents/<int:number>/history/", log_views.history, name="document-history"),
]
api += [
    path("audit/", log_routes.AuditLog.as_view()),
    path("audit/export.<slug:ending>", log_routes.AuditExport.as_view()),
    path("documents/<path:identifier>/history/", log_routes.DocumentHistory.as_view()),
]
status = [path("status/", watching.status, name="status"), path("api/v1/status/", SiteStatus.as_view())]

pages += [path("delete/", keeping.delete, name="delete-matter")]
api += [path("deletion/", keeping_routes.Deletion.as_view())]
archives = [
    path("archives/", keeping.archives, name="archives"),
    path("archives/files/<str:file>/", keeping.archive, name="archive"),
    path("archives/files/<str:file>/download/", keeping.download, name="download-archive"),
    path("archives/operations/<int:pk>/", keeping.operation, name="operation"),
    path("api/v1/archives/", keeping_routes.Archives.as_view()),
    path("api/v1/archives/<str:file>/", keeping_routes.OneArchive.as_view()),
    path("api/v1/archives/<str:file>/restore/", keeping_routes.Restore.as_view()),
    path("api/v1/archive-uploads/", keeping_routes.ArchiveUploads.as_view()),
    path("api/v1/operations/", keeping_routes.Operations.as_view()),
    path("api/v1/operations/<int:pk>/", keeping_routes.OneOperation.as_view()),
]
