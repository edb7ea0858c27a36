from django.urls import path

from apps.analytics.clusters import api as routes
from apps.analytics.clusters import views

pages = [
    path("clusters/", views.cluster, name="clusters"),
    path("clusters/clusterings/", views.clusterings, name="clusterings"),
    path("clusters/<int:pk>/", views.cluster, name="clustering"),
    path("clusters/<int:pk>/coverage/", views.coverage, name="cluster-coverage"),
    path("clusters/<int:pk>/remove/", views.remove, name="remove-clustering"),
    path("clusters/<int:pk>/<str:key>/", views.cluster, name="cluster"),
]
api = [
    path("clusterings/", routes.Clusterings.as_view()),
    path("clusterings/<int:pk>/", routes.OneClustering.as_view()),
    path("clusterings/<int:pk>/coverage/", routes.ClusterCoverage.as_view()),
    path("clusterings/<int:pk>/clusters/<str:key>/", routes.OneCluster.as_view()),
    path("clusterings/<int:pk>/clusters/<str:key>/seeds/", routes.SeedsFromCluster.as_view()),
]
