"""Why something may be redacted. The reason is printed on the box, so it is chosen and never typed."""

from apps.matters.errors import Refusal
from apps.matters.models import Matter
from apps.productions.privilege.claims import Treatment, privilege_fields, treatment_of

PERSONAL = "Personal data"
OTHERS = (PERSONAL, "Trade secret", "Not responsive", "Protected by order")


def reasons_in(matter: Matter) -> dict[str, bool]:
    """Each with whether it is a claim of privilege. Those are the choices of the matter's Basis field."""
    bases = [choice for choice in privilege_fields(matter).basis.choices if treatment_of(choice) != Treatment.NONE]
    return dict.fromkeys(bases or ["Privileged"], True) | {reason: False for reason in OTHERS if reason not in bases}


def known_reason(reasons: dict[str, bool], typed: str) -> str:
    for reason in reasons:
        if reason.casefold() == typed.strip().casefold():
            return reason
    raise Refusal(f"A redaction needs one of these reasons: {', '.join(reasons)}.")
