from django.urls import path

from apps.productions.guests import api as routes
from apps.productions.guests import area, area_api, views

OURS, THEIRS = "releases/<int:release>/", "guest/releases/<int:release>/"
DOCUMENT = THEIRS + "documents/<int:place>/"

pages = [
    path("releases/", views.releases, name="releases"),
    path("releases/new/", views.new_release, name="new-release"),
    path(OURS, views.release, name="release"),
    path("guest/", area.home, name="guest-home"),
    path(THEIRS, area.documents, name="guest-release"),
    path(THEIRS + "disputes/", area.disputes, name="guest-disputes"),
    path(DOCUMENT, area.reader, name="guest-document"),
    path(DOCUMENT + "pages/<int:page>/", area.page, name="guest-page"),
]
api = [
    path("releases/", routes.Releases.as_view()),
    path(OURS, routes.OneRelease.as_view()),
    path(OURS + "check/", routes.ReleaseCheck.as_view()),
    path(OURS + "disputes/", routes.ReleaseDisputes.as_view()),
    path("guest/releases/", area_api.GuestReleases.as_view()),
    path(THEIRS + "documents/", area_api.GuestDocuments.as_view()),
    path(THEIRS + "disputes/", area_api.GuestDisputes.as_view()),
    path(DOCUMENT, area_api.GuestDocument.as_view()),
    path(DOCUMENT + "pages/<int:page>/", area_api.GuestPage.as_view()),
]
