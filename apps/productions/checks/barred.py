"""Documents that may not go out whatever anyone says: the sequestered and the clawed back."""

from pyroaring import BitMap

from apps.matters.models import Matter
from apps.productions.clawback.records import clawed_back, sequestered
from apps.productions.models import Clawed
from apps.productions.redaction.state import redacted_for_privilege


def barred(matter: Matter) -> BitMap:
    """One that was clawed back in part may go out again, once it has been redacted."""
    mended = clawed_back(matter, Clawed.Treatment.REDACT) & redacted_for_privilege(matter)
    return sequestered(matter) | (clawed_back(matter) - mended) | clawed_back(matter, Clawed.Treatment.WITHHOLD)
