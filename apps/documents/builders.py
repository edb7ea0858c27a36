"""Files derived from documents, such as features. Later apps register how to make theirs; a load runs them all."""

from typing import Literal

from django.utils.module_loading import import_string

from apps.matters.models import Matter
from apps.matters.progress import Progress

Action = Literal["update", "rebuild", "restore"]

_builders: list[dict[Action, str]] = []
following: list[str] = []


def register_builder(*, update: str, rebuild: str, restore: str = "", follows: bool = False) -> None:
    """Both are dotted paths of `function(matter, progress)`. `update` catches up; `rebuild` starts from nothing.

    `restore` stands in for `rebuild` after a restore, if an archive carries what this builder makes.
    With `follows`, a large load also runs `update` beside itself, in a process of its own.
    """
    if follows:
        following.append(update)
    _builders.append({"update": update, "rebuild": rebuild, "restore": restore or rebuild})


def build_derived(matter: Matter, progress: Progress, action: Action = "update") -> None:
    for builder in _builders:
        import_string(builder[action])(matter, progress)
