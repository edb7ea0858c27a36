from apps.productions.models.checks import Override, ProductionCheck
from apps.productions.models.clawback import (
    Clawback,
    Clawed,
    Correction,
    FormerPlace,
    Relation,
    Sealed,
    SealedMark,
    Sequestration,
)
from apps.productions.models.guests import Dispute, Release, Released
from apps.productions.models.privilege import (
    Clearance,
    PrivilegeLease,
    PrivilegeLogEntry,
    PrivilegeReader,
    PrivilegeSample,
    PrivilegeScreen,
)
from apps.productions.models.redaction import Markup, Redaction
from apps.productions.models.volumes import BatesRange, Overlay, Produced, SavedSpecification, Volume

__all__ = [
    "BatesRange",
    "Clawback",
    "Clawed",
    "Clearance",
    "Correction",
    "Dispute",
    "FormerPlace",
    "Markup",
    "Overlay",
    "Override",
    "PrivilegeLease",
    "PrivilegeLogEntry",
    "PrivilegeReader",
    "PrivilegeSample",
    "PrivilegeScreen",
    "Produced",
    "ProductionCheck",
    "Redaction",
    "Relation",
    "Release",
    "Released",
    "SavedSpecification",
    "Sealed",
    "SealedMark",
    "Sequestration",
    "Volume",
]
