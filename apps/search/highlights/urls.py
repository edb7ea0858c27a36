from django.urls import path

from apps.search.highlights import api as routes
from apps.search.highlights import views

pages = [
    path("highlight-lists/", views.lists, name="highlight-lists"),
    path("highlight-lists/new/", views.edit, name="new-highlight-list"),
    path("highlight-lists/<int:pk>/", views.edit, name="highlight-list"),
]
api = [
    path("highlight-lists/", routes.HighlightLists.as_view()),
    path("highlight-lists/<int:pk>/", routes.OneHighlightList.as_view()),
]
