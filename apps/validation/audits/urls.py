from django.urls import path

from apps.validation.audits import api as routes
from apps.validation.audits import views

ALL = "reviews/<int:pk>/audits/"
ONE = ALL + "<int:number>/"

pages = [
    path(ALL, views.audits, name="blind-audits"),
    path(ALL + "new/", views.draw, name="draw-audit"),
    path(ONE, views.one_audit, name="blind-audit"),
    path(ONE + "auditors/", views.change_auditors, name="change-auditors"),
    path(ONE + "abandon/", views.abandon, name="abandon-audit"),
    path(ONE + "finish/", views.finish, name="finish-audit"),
    path(ONE + "adjudication/", views.adjudicate, name="adjudicate-audit"),
    path(ONE + "adjudication/finish/", views.finish_adjudication, name="finish-adjudication"),
    path(ONE + "<slug:table>.csv", views.download, name="download-audit"),
]
api = [
    path(ALL, routes.Audits.as_view()),
    path(ONE, routes.OneAudit.as_view()),
    path(ONE + "auditors/", routes.ChangeAuditors.as_view()),
    path(ONE + "abandon/", routes.Abandon.as_view()),
    path(ONE + "finish/", routes.Finish.as_view()),
    path(ONE + "adjudication/", routes.Adjudicate.as_view()),
    path(ONE + "adjudication/finish/", routes.FinishAdjudication.as_view()),
    path(ONE + "documents/", routes.Documents.as_view()),
    path(ONE + "download/", routes.Download.as_view()),
]
