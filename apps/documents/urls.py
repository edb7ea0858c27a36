from django.urls import path

from apps.documents import api as routes
from apps.documents import views

pages = [
    path("documents/<int:number>/", views.document, name="document"),
    path("documents/<int:number>/text/<int:offset>/", views.text, name="document-text"),
    path("documents/<int:number>/pages/<int:page>/", views.page, name="document-page"),
    path("documents/<int:number>/pages/from/<int:first>/", views.pages, name="document-pages"),
    path("documents/<int:number>/native/", views.native, name="native"),
]
# An id may hold slashes, so the route without a suffix comes last; later apps' routes are mounted before these.
api = [
    path("documents/", routes.Documents.as_view()),
    path("documents/<path:identifier>/text/", routes.DocumentText.as_view()),
    path("documents/<path:identifier>/pages/<int:page>/", routes.DocumentPage.as_view()),
    path("documents/<path:identifier>/native/", routes.DocumentNative.as_view()),
    path("documents/<path:identifier>/", routes.OneDocument.as_view()),
]
