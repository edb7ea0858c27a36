from html import escape

from django import template
from django.utils.safestring import SafeString

register = template.Library()


@register.filter
def table_rows(rows: list[list[str]]) -> SafeString:
    """A template's own loop takes a third of a second over the cells of one part of a spreadsheet."""
    return SafeString("".join(f"<tr><td>{'<td>'.join(map(escape, row))}" for row in rows))
