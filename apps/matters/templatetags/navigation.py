from django import template
from django.template.context import RequestContext
from django.urls import reverse
from django.utils.html import format_html

from apps.matters.workers import worker_is_alive

register = template.Library()
register.simple_tag(worker_is_alive)


@register.simple_tag(takes_context=True)
def section(context: RequestContext, name: str, label: str, also: str = "") -> str:
    """A sidebar link. It is the current one on its page and those below it, or else on those below `also`."""
    slug, path = context["request"].access.matter.slug, context["request"].path
    url = reverse(name, args=[slug])
    current = path == url or path.startswith(url + also)
    return format_html(
        '<a href="{}"{}>{}</a>', url, format_html(' aria-current="{}"', "page") if current else "", label
    )


@register.simple_block_tag
def section_group(content: str, label: str) -> str:
    """Sidebar links under a heading. Only the current page's group starts open, so that all fit a laptop's screen."""
    return format_html(
        '<details name="sections"{}><summary class="eyebrow">{}</summary><div>{}</div></details>',
        " open" if "aria-current" in content else "",
        label,
        content,
    )
