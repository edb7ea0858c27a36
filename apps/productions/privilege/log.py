"""Which documents the privilege log has. That follows from coding, redactions and volumes, and is never stored."""

from pyroaring import BitMap

from apps.matters.models import Matter
from apps.productions.privilege.claims import Claims, claims_in
from apps.productions.privilege.responsive import responsive_families
from apps.productions.volumes.records import WRITTEN


def logged(matter: Matter) -> BitMap:
    return logged_claims(matter).any


def logged_claims(matter: Matter) -> Claims:
    """Those withheld or redacted for privilege that are responsive, in a responsive family, or in a volume."""
    claims = claims_in(matter)
    if not claims.any:
        return claims
    volumes = matter.volumes.filter(state__in=WRITTEN)
    owed = responsive_families(matter).union(*(volume.outgoing.documents for volume in volumes))
    return Claims(claims.withhold & owed, claims.redact & owed)
