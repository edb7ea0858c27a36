from django.urls import path

from apps.validation.certificates import api as routes
from apps.validation.certificates import views

REVIEW = "reviews/<int:pk>/"
ONE = REVIEW + "certificate/"

pages = [
    path(ONE, views.certificate, name="certificate"),
    path(ONE + "settings/", views.settings, name="certificate-settings"),
    path(ONE + "complete/", views.complete, name="collection-complete"),
    path(ONE + "imports/<int:job>/vouch/", views.vouch, name="vouch"),
    path(ONE + "unopenable/", views.mark_unopenable, name="mark-unopenable"),
    path(ONE + "unopenable/<int:number>/undo/", views.unmark_unopenable, name="unmark-unopenable"),
    path(ONE + "<int:number>/draws.<slug:ending>", views.download, name="download-draws"),
    path(REVIEW + "close/", views.close, name="close-review"),
    path(REVIEW + "reopen/", views.reopen, name="reopen-review"),
]
api = [
    path(ONE, routes.OneCertificate.as_view()),
    path(ONE + "vouchings/", routes.Vouchings.as_view()),
    path(ONE + "unopenable/", routes.MarkUnopenable.as_view()),
    path(ONE + "unopenable/undo/", routes.UnmarkUnopenable.as_view()),
    path(ONE + "<int:number>/draws.<slug:ending>", routes.CertificateDraws.as_view()),
    path(REVIEW + "close/", routes.CloseReview.as_view()),
    path(REVIEW + "reopen/", routes.ReopenReview.as_view()),
]
