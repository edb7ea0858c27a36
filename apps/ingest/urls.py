from django.urls import path

from apps.ingest import api as routes
from apps.ingest import exception_api, exception_views, formatted, preview_api, preview_views, upload_api, views

pages = [
    path("loads/", views.loads, name="loads"),
    path("loads/<int:pk>/", views.load, name="load"),
    path("loads/previews/<int:pk>/", preview_views.preview, name="load_preview"),
    path("loads/<int:pk>/report/csv/", views.report_file, name="load_report_file"),
    path("loads/<int:pk>/withdrawal/", views.withdraw, name="withdraw_load"),
    path("loads/server/", views.server_folder, name="server_folder"),
    path("loads/uploads/<slug:name>/discard/", views.discard_upload, name="discard_upload"),
    path("documents/<int:number>/formatted/", formatted.formatted, name="formatted"),
    path("exceptions/", exception_views.exception_list, name="exceptions"),
    path("exceptions/csv/", exception_views.export, name="exceptions_file"),
    path("exceptions/<int:number>/", exception_views.one_exception, name="exception"),
    path("exceptions/retries/<int:pk>/", exception_views.report, name="retry"),
    path("exceptions/replacements/<int:pk>/original/", exception_views.original, name="original"),
    path("set-aside/", exception_views.set_aside, name="set_aside"),
    path("set-aside/csv/", exception_views.export, {"set_aside": True}, name="set_aside_file"),
    path("set-aside/brought-back/<int:pk>/", exception_views.report, name="brought_back"),
]
api = [
    path("loads/", routes.Loads.as_view()),
    path("loads/<int:pk>/", routes.OneLoad.as_view()),
    path("loads/<int:pk>/problems/", routes.Problems.as_view()),
    path("loads/<int:pk>/report/", routes.Report.as_view()),
    path("loads/<int:pk>/report/csv/", routes.ReportFile.as_view()),
    path("loads/<int:pk>/withdrawal/", routes.Withdraw.as_view()),
    path("previews/", preview_api.Previews.as_view()),
    path("previews/<int:pk>/", preview_api.OnePreview.as_view()),
    path("previews/<int:pk>/load/", preview_api.LoadPreview.as_view()),
    path("server-folder/", routes.ServerFolder.as_view()),
    path("uploads/", upload_api.Uploads.as_view()),
    path("uploads/<slug:name>/", upload_api.OneUpload.as_view()),
    path("uploads/<slug:name>/files/<int:index>/", upload_api.Pieces.as_view()),
    path("exceptions/", exception_api.Exceptions.as_view()),
    path("exceptions/counts/", exception_api.Counts.as_view()),
    path("exceptions/csv/", exception_api.ExceptionsFile.as_view()),
    path("set-aside/", exception_api.Exceptions.as_view(set_aside=True)),
    path("set-aside/counts/", exception_api.Counts.as_view(set_aside=True)),
    path("set-aside/csv/", exception_api.ExceptionsFile.as_view(set_aside=True)),
    path("set-aside/bring-back/", exception_api.BringBack.as_view()),
    path("retries/", exception_api.Retries.as_view()),
    path("retries/<int:pk>/documents/", exception_api.Attempts.as_view()),
    path("replacements/", exception_api.Replacements.as_view()),
    path("replacements/<int:pk>/original/", exception_api.Original.as_view()),
]
