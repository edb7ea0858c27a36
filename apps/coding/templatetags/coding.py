import json

from django import template

from apps.coding.fields import condition_in_words, value_in_words

register = template.Library()
register.filter(value_in_words)
register.filter(condition_in_words)
register.filter("json", json.dumps)
