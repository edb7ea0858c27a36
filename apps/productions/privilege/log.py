"""Which documents the privilege log has. That follows from coding, redactions and volumes, and is never stored."""

from pyroaring import BitMap

from apps.documents.numbers import numbers_withdrawn
from apps.matters.models import Matter
from apps.productions.clawback.records import clawed_back
from apps.productions.privilege.claims import Claims, claims_in
from apps.productions.privilege.responsive import responsive_families
from apps.productions.redaction.state import redacted_for_privilege
from apps.productions.volumes.records import WRITTEN


def logged(matter: Matter) -> BitMap:
    return logged_claims(matter).any


def logged_claims(matter: Matter) -> Claims:
    """Those withheld or redacted for privilege that are responsive, in a responsive family or a volume, or recalled."""
    coded = claims_in(matter)
    claims = Claims(coded.withhold, (coded.redact | redacted_for_privilege(matter)) - coded.withhold)
    if not claims.any:
        return claims
    volumes = matter.volumes.filter(state__in=WRITTEN)
    owed = responsive_families(matter).union(*(volume.outgoing.documents for volume in volumes))
    owed = (owed | clawed_back(matter)) - numbers_withdrawn(matter)
    return Claims(claims.withhold & owed, claims.redact & owed)
