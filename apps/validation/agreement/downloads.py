"""Each table of the agreement pages as a file."""

from collections.abc import Mapping
from itertools import chain
from typing import Any

from django.http import Http404, HttpResponseBase

from apps.documents.spreadsheets import Rows, table_response
from apps.matters.models import User
from apps.modeling.models import Review
from apps.validation.agreement.comparisons import compare, comparison_rows, disagreements_at, other_pair
from apps.validation.agreement.overturns import overturn_rows
from apps.validation.agreement.rechecks import doubts_at, doubts_of

TABLES = ("comparison", "disagreements", "overturns", "doubts")


def download(review: Review, user: User, table: str, options: Mapping[str, Any]) -> HttpResponseBase:
    rows: Rows
    if table == "overturns":
        rows = list(overturn_rows(review))
    elif table == "doubts":
        doubts = doubts_at(review, doubts_of(review, user), slice(None))
        rows = chain([["Document", "Coded relevant", "Margin"]], (doubt[:3] for doubt in doubts))
    elif table in TABLES:
        found = compare(review, user, first=options.get("first", ""), second=options.get("second", ""))
        other = other_pair(review, user, third=options.get("third", ""), fourth=options.get("fourth", ""))
        if table == "comparison":
            rows = comparison_rows(found, other)
        else:
            heading = ["Document", found.first.name, found.second.name]
            rows = chain([heading], (each[:3] for each in disagreements_at(found, found.disagreements)))
    else:
        raise Http404
    return table_response(f"{review.file_name}-{table}", rows, options.get("as", "csv"))
