"""Each app lists its `pages` and its `api`; both are mounted under a matter."""

from importlib import import_module

from csp.constants import UNSAFE_INLINE
from csp.decorators import csp_update
from django.apps import apps
from django.urls import include, path
from drf_spectacular.views import SpectacularSwaggerSplitView

from apps.matters import urls as matters
from apps.workspace import urls as workspace
from reviewplatform.schema import Schema

steps = [import_module(f"{app.name}.urls") for app in apps.get_app_configs() if app.name.startswith("apps.")]
api_docs = csp_update({"style-src": ["'self'", UNSAFE_INLINE]})(SpectacularSwaggerSplitView.as_view(url_name="schema"))

handler500 = "apps.matters.outages.explain_failure"

urlpatterns = [
    *matters.site_pages,
    *workspace.status,
    *workspace.archives,
    path("matters/<slug:matter>/", include([page for step in steps for page in step.pages])),
    path("api/v1/", include(matters.site_api)),
    path("api/v1/matters/<slug:matter>/", include([route for step in reversed(steps) for route in step.api])),
    path("api/v1/schema/", Schema.as_view(), name="schema"),
    path("api/v1/docs/", api_docs, name="api-docs"),
]
