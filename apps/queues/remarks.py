"""What later apps have to tell someone who rules on a document, such as a guest's reason for disputing it."""

from django.utils.module_loading import import_string

from apps.modeling.models import Review

_renders: list[str] = []


def register_remarks(render: str) -> None:
    """The dotted path of `function(review, number)`, which returns HTML to show below the competing decisions."""
    _renders.append(render)


def remarks_on(review: Review, number: int) -> list[str]:
    return [import_string(render)(review, number) for render in _renders]
