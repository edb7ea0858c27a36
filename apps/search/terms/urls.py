from django.urls import path

from apps.search.terms import api as routes
from apps.search.terms import views

pages = [
    path("term-reports/", views.reports, name="term-reports"),
    path("term-reports/new/", views.new_report, name="new-term-report"),
    path("term-reports/<int:pk>/", views.report, name="term-report"),
    path("term-reports/<int:pk>/edit/", views.new_report, name="edit-term-report"),
    path("term-reports/<int:pk>/again/", views.again, name="term-report-again"),
    path("term-reports/<int:pk>/export/", views.export, name="term-report-export"),
]
api = [
    path("term-reports/", routes.TermReports.as_view()),
    path("term-reports/<int:pk>/", routes.OneTermReport.as_view()),
    path("term-reports/<int:pk>/again/", routes.TermReportAgain.as_view()),
    path("term-reports/<int:pk>/export.<str:ending>", routes.TermReportExport.as_view()),
]
