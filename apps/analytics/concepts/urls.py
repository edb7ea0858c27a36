from django.urls import path

from apps.analytics.concepts import api as routes
from apps.analytics.concepts import views

pages = [path("concepts/", views.concepts, name="concepts"), path("concepts/terms/", views.terms, name="concept-terms")]
api = [path("concepts/", routes.Alike.as_view()), path("concepts/terms/", routes.RelatedTerms.as_view())]
