"""What every API route shares."""

from typing import Any

from django.http import Http404
from drf_spectacular.types import OpenApiTypes
from rest_framework import exceptions, status
from rest_framework.generics import GenericAPIView
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer
from rest_framework.views import exception_handler

from apps.matters.access import Access, access_matter, signed_in
from apps.matters.errors import Conflict, Refusal, Unavailable
from apps.matters.models import Role
from apps.matters.outages import as_unavailable

FILE = {(200, "application/octet-stream"): OpenApiTypes.BINARY}  # A download, in `extend_schema`.


class Endpoint(GenericAPIView[Any]):
    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        # A page names the person it was drawn for. Someone else may since have signed in to that browser.
        if request.headers.get("X-Page-User", str(request.user.pk)) != str(request.user.pk):
            raise exceptions.NotAuthenticated

    def valid(self, serializer: type[BaseSerializer[Any]], *, partial: bool = False) -> dict[str, Any]:
        """The request's body, checked by `serializer`."""
        parsed = serializer(data=self.request.data, partial=partial, context=self.get_serializer_context())
        parsed.is_valid(raise_exception=True)
        return parsed.validated_data

    def asked(self, serializer: type[BaseSerializer[Any]]) -> dict[str, Any]:
        """The request's query string, checked by `serializer`."""
        parsed = serializer(data=self.request.query_params)
        parsed.is_valid(raise_exception=True)
        return parsed.validated_data

    def on_page(self, rows: Any) -> list[Any]:
        """Those that were asked for, of anything that can be counted and sliced."""
        return list(self.paginate_queryset(rows) or ())

    def page_of(self, rows: Any) -> Response:
        return self.get_paginated_response(self.get_serializer(self.on_page(rows), many=True).data)


class MatterEndpoint(Endpoint):
    """A route under a matter. Handlers use `self.access`, and do not receive the slug."""

    read_role = Role.REVIEWER
    write_role = Role.SUPERVISOR
    access: Access

    def dispatch(self, request: Any, *args: Any, **kwargs: Any) -> Any:
        self.slug = kwargs.pop("matter")
        return super().dispatch(request, *args, **kwargs)

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        role = self.read_role if request.method in SAFE_METHODS else self.write_role
        self.access = access_matter(signed_in(request), self.slug, role)
        request._request.access = self.access  # type: ignore[attr-defined]

    def get_serializer_context(self) -> dict[str, Any]:
        # The schema generator has no matter.
        return {**super().get_serializer_context(), "matter": self.access.matter if hasattr(self, "access") else None}


def explain_error(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, Unavailable):
        return as_unavailable(Response({"detail": str(error)}))
    if isinstance(error, Refusal):
        code = status.HTTP_409_CONFLICT if isinstance(error, Conflict) else status.HTTP_400_BAD_REQUEST
        return Response({"detail": str(error)}, status=code)
    if isinstance(error, Http404):
        error = exceptions.NotFound()  # One wording, so that hidden and absent look alike.
    return exception_handler(error, context)
