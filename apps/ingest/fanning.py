"""Spreads a load's reading over this machine's cores, and has idle job workers serve at desks."""

from pathlib import Path

from django.conf import settings

from apps.ingest.core import desks
from apps.ingest.core.aids import Aids
from apps.ingest.core.crew import Crew
from apps.ingest.core.machine import usual_extractors
from apps.ingest.models import Load
from apps.matters.helping import Invitation, Turn
from apps.matters.models import Matter


def crew_for(load: Load, aids: Aids) -> Crew:
    return Crew(aids, seats_folder(), _extractors(), invitation_to_desks(load.matter, aids.scratch))


def invitation_to_desks(matter: Matter, scratch: Path) -> Invitation:
    return Invitation(matter, "desks", desks.room_in(scratch))


def serve_at_desks(matter: Matter, room: Path, turn: Turn) -> bool:
    return desks.visit(room, seats_folder(), _extractors(), turn.is_over)


def seats_folder() -> Path:
    return settings.DATA_FOLDER / "seats"


def _extractors() -> int:
    return settings.EXTRACTORS or usual_extractors()
