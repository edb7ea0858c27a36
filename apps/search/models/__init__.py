from apps.search.models.bulk import BulkAction, BulkSet
from apps.search.models.highlights import HighlightList
from apps.search.models.listing import ColumnChoice, LongQuery
from apps.search.models.rules import RuleBase
from apps.search.models.saved import SavedSearch
from apps.search.models.terms import TermReport, TermReportSet

__all__ = [
    "BulkAction",
    "BulkSet",
    "ColumnChoice",
    "HighlightList",
    "LongQuery",
    "RuleBase",
    "SavedSearch",
    "TermReport",
    "TermReportSet",
]
