"""What the parts of a review's model show on its Model tab."""

from django.http import HttpRequest
from django.utils.module_loading import import_string

from apps.matters.access import Access
from apps.modeling.models import Review

_cards: list[str] = []


def register_card(card: str) -> None:
    """The dotted path of `function(request, access, review)`, which renders a `<section class="card stack">`."""
    _cards.append(card)


def cards_of(request: HttpRequest, access: Access, review: Review) -> list[str]:
    return [import_string(card)(request, access, review) for card in _cards]
