from django.urls import path

from apps.validation.samples import api as routes
from apps.validation.samples import views

ALL = "reviews/<int:pk>/samples/"
ONE = ALL + "<int:sample>/"

pages = [
    path("search/sample/", views.sample_search, name="sample-search"),
    path(ALL, views.samples, name="samples"),
    path(ALL + "size/", views.size, name="sample-size"),
    path(ALL + "new/<slug:kind>/", views.draw, name="draw-sample"),
    path(ONE, views.one_sample, name="sample"),
    path(ONE + "finish/", views.finish, name="finish-sample"),
    path(ONE + "abandon/", views.abandon, name="abandon-sample"),
    path(ONE + "looks/", views.look, name="look-at-ranking"),
    path(ONE + "<slug:table>.csv", views.table, name="sample-table"),
]
api = [
    path("sample-size/", routes.SampleSize.as_view()),
    path(ALL, routes.Samples.as_view()),
    path(ONE, routes.OneSample.as_view()),
    path(ONE + "finish/", routes.FinishSample.as_view()),
    path(ONE + "abandon/", routes.AbandonSample.as_view()),
    path(ONE + "looks/", routes.Looks.as_view()),
    path(ONE + "<slug:table>.csv", routes.SampleTable.as_view()),
]
