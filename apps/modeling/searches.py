"""What reviews need from search. That app comes later, and registers a module that provides it."""

from dataclasses import dataclass, field
from importlib import import_module
from typing import TYPE_CHECKING, Any, Protocol, cast

from pyroaring import AbstractBitMap

from apps.matters.models import Matter

if TYPE_CHECKING:
    import numpy as np


@dataclass(frozen=True)
class Selection:
    """A saved search as it stands, and what it finds. With no search, it is every document."""

    documents: AbstractBitMap | None = None
    search: int | None = None
    name: str = ""
    query: str = ""
    reading: str = ""
    families: bool = False
    definition: dict[str, Any] = field(default_factory=dict)
    inclusive: bool = False  # It is limited to inclusive messages.
    suppressed: int = 0  # How many messages are left out because others in it hold them.


class Searches(Protocol):
    def saved_choices(self, matter: Matter) -> list[tuple[int, str]]: ...

    def select(self, matter: Matter, search: int) -> Selection: ...

    def thinned(self, matter: Matter, selection: Selection) -> Selection: ...

    def order_choices(self, matter: Matter) -> list[tuple[str, str]]:
        """Each is KIND or KIND:ARGUMENT, with its name."""

    def rank(self, matter: Matter, kind: str, argument: str) -> "np.ndarray": ...


_providers: list[str] = []


def register_searches(module: str) -> None:
    _providers.append(module)


def searches() -> Searches:
    return cast(Searches, import_module(_providers[-1]))
