"""The API's description. It takes a second to work out, and cannot change while the process lives."""

from functools import cache
from typing import Any

from django.http import HttpResponse
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.renderers import OpenApiJsonRenderer, OpenApiYamlRenderer
from drf_spectacular.utils import extend_schema
from drf_spectacular.views import SpectacularAPIView
from rest_framework.request import Request


class Schema(SpectacularAPIView):
    @extend_schema(exclude=True)
    def get(self, request: Request, *args: Any, **kwargs: Any) -> HttpResponse:
        renderer = request.accepted_renderer
        return HttpResponse(_rendered(renderer.format == "json"), content_type=f"{renderer.media_type}; charset=utf-8")


@cache
def _rendered(as_json: bool) -> bytes:
    return (OpenApiJsonRenderer() if as_json else OpenApiYamlRenderer()).render(
        SchemaGenerator().get_schema(public=True)
    )
