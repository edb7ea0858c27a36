from apps.search.models.listing import ColumnChoice, LongQuery
from apps.search.models.saved import SavedSearch

__all__ = ["ColumnChoice", "LongQuery", "SavedSearch"]
