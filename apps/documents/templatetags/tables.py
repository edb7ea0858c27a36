from html import escape

from django import template
from django.utils.safestring import SafeString

from apps.documents.models import Document
from apps.documents.viewing import Row, TextPart

LONGEST_SHEET_NAME = 100

register = template.Library()


@register.filter
def is_tabular(document: Document, part: TextPart) -> bool:
    """Text that came in a load file is laid out as its producer chose, and may have neither sheets' names nor cells."""
    if document.kind != "spreadsheet" or "\t" not in part.text:
        return False
    names = [sheet.partition("\n")[0] for sheet in part.text.split("\f")][bool(part.offset) :]
    return all("\t" not in name and len(name) <= LONGEST_SHEET_NAME for name in names)


@register.filter
def table_rows(rows: list[Row]) -> SafeString:
    """A template's own loop takes a third of a second over the cells of one part of a spreadsheet.

    The style sheet draws rows' numbers and columns' letters, so that they are no part of the text.
    """
    letters = "<th>" * max(len(cells) for _, cells in rows)
    body = "".join(f'<tr data-row="{number or ""}"><td>{"<td>".join(map(escape, cells))}' for number, cells in rows)
    return SafeString(f'<tr data-row="" aria-hidden="true">{letters}{body}')
