from django import template

from apps.matters.access import Access

register = template.Library()


@register.filter
def is_privilege_reader(access: Access) -> bool:
    return access.matter.privilege_readers.filter(user=access.user).exists()
