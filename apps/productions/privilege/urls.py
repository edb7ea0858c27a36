from django.urls import path

from apps.productions.privilege import api as routes
from apps.productions.privilege import log_api, log_views, queue_api, queue_views, sample_views, views

pages = [
    path("privilege/", views.overview, name="privilege"),
    path("privilege/readers/", views.readers, name="privilege-readers"),
    path("privilege/screen/", views.screen, name="privilege-screen"),
    path("privilege/screen/edit/", views.edit_screen, name="edit-privilege-screen"),
    path("privilege/review/", queue_views.review, name="privilege-review"),
    path("privilege/samples/", sample_views.every_sample, name="privilege-samples"),
    path("privilege/samples/<int:serial>/close/", sample_views.close, name="close-privilege-sample"),
    path("privilege-log/", log_views.log, name="privilege-log"),
    path("privilege-log/edit/", log_views.edit, name="edit-privilege-log"),
    path("privilege-log/export/", log_views.export, name="export-privilege-log"),
    path("privilege-log/export/<int:pk>/", log_views.exported, name="exported-privilege-log"),
    path("privilege-log/reconciliation/", log_views.reconciliation, name="privilege-reconciliation"),
]
api = [
    path("privilege/", routes.Screen.as_view(), name="api-privilege"),
    path("privilege/versions/", routes.ScreenVersions.as_view()),
    path("privilege/readers/", routes.Readers.as_view()),
    path("privilege/next/", queue_api.Next.as_view()),
    path("privilege/decisions/", queue_api.Decisions.as_view()),
    path("privilege/undo/", queue_api.Undo.as_view()),
    path("privilege/skips/", queue_api.Skips.as_view()),
    path("privilege/skips/undo/", queue_api.UndoSkip.as_view()),
    path("privilege/release/", queue_api.Release.as_view()),
    path("privilege/samples/", routes.Samples.as_view()),
    path("privilege/samples/size/", routes.SampleSize.as_view()),
    path("privilege/samples/<int:serial>/close/", routes.CloseSample.as_view()),
    path("privilege-log/", log_api.Log.as_view()),
    path("privilege-log/descriptions/", log_api.Descriptions.as_view()),
    path("privilege-log/subjects/", log_api.Subjects.as_view()),
    path("privilege-log/subjects/withdraw/", log_api.WithdrawSubjects.as_view()),
    path("privilege-log/export/", log_api.Export.as_view()),
    path("privilege-log/export/<int:pk>/", log_api.Exported.as_view()),
    path("privilege-log/reconciliation/", log_api.Reconciliation.as_view()),
    path("privilege-log/reconciliation/documents/", log_api.Untallied.as_view()),
    path("privilege-log/reconciliation/export/", log_api.ExportReconciliation.as_view()),
]
