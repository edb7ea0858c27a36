from django.urls import path

from apps.productions.redaction import api as routes
from apps.productions.redaction import views
from apps.productions.redaction.workings import PREPARE, PREVIEW

_PAGE, _ROUTE = "redactions/<int:number>/", "documents/<path:identifier>/redactions/"

pages = [
    path("redactions/", views.redactions, name="redactions"),
    path("redactions/next/", views.next_document, name="next-redaction"),
    path(_PAGE, views.screen, name="redact"),
    path(f"{_PAGE}progress/", views.progress, {"kind": PREPARE}, name="redaction-progress"),
    path(f"{_PAGE}preview/", views.preview, name="redaction-preview"),
    path(f"{_PAGE}preview/progress/", views.progress, {"kind": PREVIEW}, name="redaction-preview-progress"),
]
api = [
    path("redactions/", routes.RedactedDocuments.as_view()),
    path(_ROUTE, routes.Redactions.as_view(), name="api-redactions"),
    path(f"{_ROUTE}prepare/", routes.Preparation.as_view()),
    path(f"{_ROUTE}remove/", routes.Removal.as_view()),
    path(f"{_ROUTE}confirm/", routes.Confirmation.as_view()),
    path(f"{_ROUTE}finish/", routes.Finishing.as_view()),
    path(f"{_ROUTE}metadata/", routes.ClearedMetadata.as_view()),
    path(f"{_ROUTE}released/", routes.ReleasedWords.as_view()),
    path(f"{_ROUTE}record/", routes.Record.as_view()),
    path(f"{_ROUTE}proposals/", routes.Proposals.as_view()),
    path(f"{_ROUTE}parts/<int:part>/", routes.Part.as_view()),
    path(f"{_ROUTE}parts/<int:part>/image/", routes.PartImage.as_view()),
    path(f"{_ROUTE}preview/", routes.Preview.as_view()),
    path(f"{_ROUTE}preview/<int:part>/", routes.PreviewImage.as_view()),
    path(f"{_ROUTE}preview/file/", routes.PreviewFile.as_view()),
]
