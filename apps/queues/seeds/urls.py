from django.urls import path

from apps.queues.seeds import api as routes
from apps.queues.seeds import export_api, export_views, views

pages = [
    path("reviews/<int:pk>/model/seeds/", views.seeds, name="seeds"),
    path("reviews/<int:pk>/model/seeds/new/<slug:kind>/", views.add, name="add-seed"),
    path("reviews/<int:pk>/model/seeds/<int:seed>/", views.text, name="seed"),
    path("reviews/<int:pk>/model/seeds/<int:seed>/retire/", views.retire, name="retire-seed"),
    path("reviews/<int:pk>/model/export/", export_views.export, name="export-model"),
]
api = [
    path("reviews/<int:pk>/portable/", export_api.PortableModel.as_view()),
    path("reviews/<int:pk>/portable.<slug:ending>", export_api.PortableTable.as_view(), name="api-portable-table"),
    path("reviews/<int:pk>/seeds/", routes.Seeds.as_view()),
    path("reviews/<int:pk>/seeds/<int:seed>/", routes.OneSeed.as_view()),
    path("reviews/<int:pk>/seeds.<slug:ending>", routes.SeedTable.as_view(), name="api-seed-table"),
]
