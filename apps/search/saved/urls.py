from django.urls import path

from apps.search.saved import api as routes
from apps.search.saved import views

pages = [
    path("saved-searches/", views.saved_searches, name="saved-searches"),
    path("saved-searches/new/", views.edit, name="new-saved-search"),
    path("saved-searches/<int:pk>/", views.edit, name="saved-search"),
    path("saved-searches/<int:pk>/count/", views.count, name="saved-search-count"),
    path("saved-searches/<int:pk>/delete/", views.delete, name="delete-saved-search"),
]
api = [
    path("saved-searches/", routes.SavedSearches.as_view()),
    path("saved-searches/<int:pk>/", routes.OneSavedSearch.as_view()),
]
