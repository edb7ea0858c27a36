"""What queues need from protocols. That app comes later, and registers a module that provides it."""

from importlib import import_module
from typing import Protocol, cast

from apps.modeling.models import Review, Round
from apps.queues.mixers import Source


class Steering(Protocol):
    def source_for(self, review: Review, round_: Round | None) -> tuple[Source, bool] | None:
        """In place of the ranked queue's own source; and whether its documents come without their families."""

    def awaited(self, review: Review) -> str:
        """What to tell a reviewer whose queue is empty, if the protocol is the reason."""


_providers: list[str] = []


def register_steering(module: str) -> None:
    _providers.append(module)


def steering() -> Steering:
    return cast(Steering, import_module(_providers[-1]))
