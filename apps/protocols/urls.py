from django.urls import path

from apps.protocols import api as routes
from apps.protocols import views

AT = "reviews/<int:pk>/protocol/"

pages = [
    path(AT, views.protocol, name="protocol"),
    path(AT + "<slug:table>.csv", views.table, name="protocol-table"),
]
api = [
    path(AT, routes.ReviewProtocol.as_view()),
    path(AT + "start-round/", routes.StartRound.as_view()),
    path(AT + "finish-round/", routes.FinishRound.as_view()),
    path(AT + "freeze/", routes.FreezeModel.as_view()),
    path(AT + "cut/", routes.CutRanking.as_view()),
    path(AT + "extend/", routes.ExtendFreeze.as_view()),
    path(AT + "unfreeze/", routes.Unfreeze.as_view()),
    path(AT + "<slug:table>.csv", routes.ProtocolTable.as_view()),
]
