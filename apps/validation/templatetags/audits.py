from django import template

from apps.validation.audits.findings import percentages

register = template.Library()
register.filter(percentages)
