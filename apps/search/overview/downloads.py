from django.http import HttpResponseBase

from apps.documents.spreadsheets import check_format, table_response
from apps.matters.access import Access
from apps.matters.errors import Refusal
from apps.matters.writes import writing
from apps.search.overview.volumes import Overview


def download_tables(access: Access, query: str, table: str | None, format: str) -> HttpResponseBase:
    """One table of the overview, or with no `table`, all of them."""
    check_format(format)
    tables = Overview(access.matter, query).tables()
    if table and table not in tables:
        raise Refusal(f"There is no table named {table!r}. There are: {', '.join(tables)}.")
    with writing(access.matter, access.user) as write:
        write.audit("overview.downloaded", query=query, table=table, format=format)
    sheets = {name.capitalize(): rows for name, rows in tables.items() if name == table or not table}
    return table_response(f"{access.matter.slug}-{table or 'overview'}", sheets, format)
