from apps.productions.models.clawback import Clawback, Clawed, Correction, Sealed, SealedMark, Sequestration
from apps.productions.models.guests import Dispute, Release, Released
from apps.productions.models.volumes import Produced, Volume

__all__ = [
    "Clawback",
    "Clawed",
    "Correction",
    "Dispute",
    "Produced",
    "Release",
    "Released",
    "Sealed",
    "SealedMark",
    "Sequestration",
    "Volume",
]
