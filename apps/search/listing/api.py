from typing import Any

from django.http import FileResponse, HttpResponseBase
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import serializers, status
from rest_framework.request import Request
from rest_framework.response import Response

from apps.documents.viewing import access_document
from apps.matters.access import require
from apps.matters.api import JobData
from apps.matters.endpoints import FILE, MatterEndpoint
from apps.matters.models import Job, Role
from apps.matters.readings import record_view
from apps.search.listing import exports, results
from apps.search.listing import shapes as data
from apps.search.listing.excerpts import whole_snippet
from apps.search.listing.expansions import expansions_of
from apps.search.listing.highlighting import Highlighter
from apps.search.listing.orders import order_of
from apps.search.listing.saved_words import worded, words_of
from apps.search.searching import BadQuery


class QueryEndpoint(MatterEndpoint):
    def handle_exception(self, exc: Exception) -> Response:
        if not isinstance(exc, BadQuery):
            return super().handle_exception(exc)
        mistake = {"detail": str(exc), "reason": exc.reason, "start": exc.start, "end": exc.end}
        return Response(mistake, status=status.HTTP_400_BAD_REQUEST)


class Question(QueryEndpoint):
    """Takes its parameters in the address or, for a query too long for one, in a POST. Neither changes anything."""

    write_role = Role.REVIEWER
    parameters: type[serializers.Serializer[Any]]

    def answer(self, **given: Any) -> Any:
        raise NotImplementedError

    def get(self, request: Request) -> Response:
        return Response(self.get_serializer(self.answer(**self.asked(self.parameters))).data)

    def post(self, request: Request) -> Response:
        return Response(self.get_serializer(self.answer(**self.valid(self.parameters))).data)


def described(question: type[Question]) -> Any:
    responses = {200: question.serializer_class, 400: data.MistakeData}
    return extend_schema_view(
        get=extend_schema(parameters=[question.parameters], responses=responses),
        post=extend_schema(request=question.parameters, responses=responses),
    )(question)


@described
class Search(Question):
    """How many documents a query finds, how it was read, and a page of results with facets and a timeline."""

    parameters, serializer_class = data.SearchParameters, data.SearchData

    def answer(self, **given: Any) -> dict[str, Any]:
        table, paging = results.table_for(self.access), {name: given[name] for name in ("offset", "limit")}
        listing = results.list_results(self.access, table, _asked(given), columns=given.get("columns"), **paging)
        return vars(listing) | {
            "count": len(listing.found.documents),
            "expansions": expansions_of(table.searcher.index, listing.found.query),
            "results": [row._asdict() | excerpt._asdict() | {"hit": hit} for row, excerpt, hit in listing.results],
        }


@described
class Expansions(Question):
    """For each wildcard, stem, fuzzy word and regular expression of a query, a stretch of its words."""

    parameters, serializer_class = data.ExpansionParameters, data.ExpansionsData

    def answer(self, **given: Any) -> dict[str, Any]:
        searcher = results.table_for(self.access).searcher
        return {
            "expansions": expansions_of(searcher.index, words_of(searcher, given["q"]), given["offset"], given["limit"])
        }


@described
class Hits(Question):
    """A query's hits in one document, however long, and the results before and after it."""

    parameters, serializer_class = data.HitParameters, data.HitsData

    def answer(self, **given: Any) -> dict[str, Any]:
        table, document = results.table_for(self.access), access_document(self.access, identifier=given["id"])
        searcher, families = table.searcher, given["families"]
        found = worded(searcher, searcher.search(given["q"], families=families))
        near = order_of(searcher, found, given["sort"], families=families).around(document.number)
        rows = table.rows([number for number in (near.previous, near.next) if number is not None], [])
        ids: dict[int | None, str] = {row.document.number: row.document.identifier for row in rows}
        record_view(self.access, document, "hits")
        places = Highlighter(searcher.index, found.query, document).places
        return {
            "hits": {field: len(hits) for field, hits in places.items()},
            "snippet": whole_snippet(searcher.index, found.query, document),
            "previous": ids.get(near.previous),
            "next": ids.get(near.next),
        }


class Columns(MatterEndpoint):
    write_role = Role.REVIEWER
    serializer_class = data.ColumnChoiceData

    def get(self, request: Request) -> Response:
        """The columns on offer, and those that your lists and exports have."""
        table = results.table_for(self.access)
        chosen = [column.key for column in table.chosen(self.access)]
        return Response(data.ColumnChoiceData({"chosen": chosen, "offered": table.offered.values()}).data)

    def put(self, request: Request) -> Response:
        """Choose your columns."""
        results.table_for(self.access).choose(self.access, self.valid(data.ColumnChoiceData)["chosen"])
        return self.get(request)


class Exports(QueryEndpoint):
    write_role = Role.REVIEWER

    @extend_schema(request=data.ExportParameters, responses={**FILE, 202: JobData, 400: data.MistakeData})
    def post(self, request: Request) -> HttpResponseBase:
        """The results as a file; or, for a long list, the job that makes it. For those allowed to download."""
        require(self.access.may_download)
        given = self.valid(data.ExportParameters)
        made = exports.export_results(self.access, _asked(given), given["format"], given.get("columns"))
        return Response(JobData(made).data, status=status.HTTP_202_ACCEPTED) if isinstance(made, Job) else made


class ExportFile(MatterEndpoint):
    @extend_schema(responses=FILE)
    def get(self, request: Request, pk: int) -> FileResponse:
        """The file that an export's job made. It answers 409 until the job is done."""
        return exports.download_export(self.access, exports.access_export(self.access, pk))


def _asked(given: dict[str, Any]) -> results.Request:
    return results.Request(given["q"], given["families"], given["sort"])
