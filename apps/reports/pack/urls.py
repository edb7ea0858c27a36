from django.urls import path

from apps.reports.pack import api as routes
from apps.reports.pack import views

pages = [
    path("packs/", views.packs, name="packs"),
    path("packs/<int:number>/pack.zip", views.pack_file, {"report_only": False}, name="pack-zip"),
    path("packs/<int:number>/report.pdf", views.pack_file, {"report_only": True}, name="pack-report"),
]
api = [
    path("packs/", routes.Packs.as_view()),
    path("packs/<int:number>/", routes.OnePack.as_view()),
    path("packs/<int:number>/pack.zip", routes.PackFile.as_view(), {"report_only": False}),
    path("packs/<int:number>/report.pdf", routes.PackFile.as_view(), {"report_only": True}),
]
