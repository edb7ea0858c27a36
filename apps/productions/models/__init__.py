from apps.productions.models.clawback import Clawback, Clawed, Correction, Sealed, SealedMark, Sequestration
from apps.productions.models.guests import Dispute, Release, Released
from apps.productions.models.volumes import BatesRange, Overlay, Produced, SavedSpecification, Volume

__all__ = [
    "BatesRange",
    "Clawback",
    "Clawed",
    "Correction",
    "Dispute",
    "Overlay",
    "Produced",
    "Release",
    "Released",
    "SavedSpecification",
    "Sealed",
    "SealedMark",
    "Sequestration",
    "Volume",
]
