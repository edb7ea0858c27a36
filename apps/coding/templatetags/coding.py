import json

from django import template

from apps.coding.fields import condition_in_words, value_in_words
from apps.coding.models import Decision, Field
from apps.matters.models import Matter

register = template.Library()
register.filter(value_in_words)
register.filter(condition_in_words)
register.filter("json", json.dumps)
register.filter("how_in_words", lambda how: Decision.How(how).label)


@register.simple_tag
def offered_fields(matter: Matter) -> list[Field]:
    return list(matter.fields.filter(retired=False).select_related("condition_field"))
