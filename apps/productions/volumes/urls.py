from django.urls import path

from apps.productions.volumes import api as routes
from apps.productions.volumes import views

pages = [
    path("productions/", views.productions, name="productions"),
    path("productions/new/", views.new_production, name="new-production"),
    path("productions/checks/<int:pk>/", views.check, name="production-check"),
    path("productions/checks/<int:pk>/findings.<str:ending>", views.findings, name="production-findings"),
    path("productions/volumes/<int:pk>/", views.volume, name="volume"),
    path("productions/volumes/<int:pk>/pages/", views.preview, name="volume-preview"),
    path("productions/volumes/<int:pk>/pages/<int:counter>/", views.page_picture, name="volume-page"),
    path("productions/volumes/<int:pk>/finalise/", views.finalise, name="volume-finalise"),
    path("productions/volumes/<int:pk>/discard/", views.discard, name="volume-discard"),
    path("productions/volumes/<int:pk>/download/", views.download, name="volume-download"),
    path("productions/specifications/", views.specifications, name="specifications"),
    path("productions/specifications/new/", views.specification, name="new-specification"),
    path("productions/specifications/<int:pk>/", views.specification, name="specification"),
    path("productions/overlays/", views.overlays, name="overlays"),
    path("productions/overlays/<int:pk>/", views.overlay, name="overlay"),
    path("productions/outstanding/", views.outstanding, name="outstanding"),
    path("productions/outstanding.<str:ending>", views.outstanding_table, name="outstanding-table"),
]
api = [
    path("productions/checks/", routes.Checks.as_view()),
    path("productions/checks/<int:pk>/", routes.OneCheck.as_view()),
    path("productions/checks/<int:pk>/findings.<str:ending>", routes.CheckFindings.as_view()),
    path("productions/checks/<int:pk>/overrides/", routes.CheckOverrides.as_view()),
    path("productions/checks/<int:pk>/stage/", routes.Staging.as_view()),
    path("productions/volumes/", routes.Volumes.as_view()),
    path("productions/volumes/<int:pk>/", routes.OneVolume.as_view()),
    path("productions/volumes/<int:pk>/documents/", routes.VolumeDocuments.as_view()),
    path("productions/volumes/<int:pk>/pages/<int:counter>/", routes.VolumePage.as_view()),
    path("productions/volumes/<int:pk>/finalise/", routes.Finalising.as_view()),
    path("productions/volumes/<int:pk>/download/", routes.VolumeDownload.as_view()),
    path("productions/specifications/", routes.Specifications.as_view()),
    path("productions/specifications/<int:pk>/", routes.OneSpecification.as_view()),
    path("productions/overlays/", routes.Overlays.as_view()),
    path("productions/overlays/<int:pk>/", routes.OneOverlay.as_view()),
    path("productions/outstanding/", routes.Outstanding.as_view()),
    path("productions/outstanding.<str:ending>", routes.OutstandingTable.as_view()),
    path("documents/<path:identifier>/productions/", routes.Appearances.as_view()),
]
