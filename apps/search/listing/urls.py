from django.urls import path

from apps.search.listing import api as routes
from apps.search.listing import result_views, views

pages = [
    path("documents/", views.open_by_id, name="documents"),
    path("search/", views.search, name="search"),
    path("search/help/", views.help_panel, name="search-help"),
    path("search/columns/", views.columns, name="search-columns"),
    path("search/expansions/", views.expansions, name="search-expansions"),
    path("search/expansions/<int:place>/", views.expansion, name="search-expansion"),
    path("search/exports/", views.export, name="search-export"),
    path("search/exports/<int:pk>/", views.exported, name="search-exported"),
    path("search/results/<int:number>/", result_views.result, name="search-result"),
    path("search/results/<int:number>/text/<int:offset>/", result_views.text, name="search-text"),
    path("search/results/<int:number>/snippet/", result_views.snippet, name="search-snippet"),
]
api = [
    path("search/", routes.Search.as_view()),
    path("search/expansions/", routes.Expansions.as_view()),
    path("search/hits/", routes.Hits.as_view()),
    path("search/columns/", routes.Columns.as_view()),
    path("search/exports/", routes.Exports.as_view()),
    path("search/exports/<int:pk>/", routes.ExportFile.as_view()),
]
