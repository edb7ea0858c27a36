from apps.validation.models.agreement import ImportedValues, Recheck, Team
from apps.validation.models.audits import AuditResult, AuditStratum, BlindAudit
from apps.validation.models.certificates import Certificate, Closing, Decoy, Draw, Seed, Unopenable, Vouching
from apps.validation.models.samples import Look, Sample

__all__ = [
    "AuditResult",
    "AuditStratum",
    "BlindAudit",
    "Certificate",
    "Closing",
    "Decoy",
    "Draw",
    "ImportedValues",
    "Look",
    "Recheck",
    "Sample",
    "Seed",
    "Team",
    "Unopenable",
    "Vouching",
]
