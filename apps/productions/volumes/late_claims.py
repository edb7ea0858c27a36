"""Review goes on between finalising a volume and handing it over, and may claim a text that the volume carries."""

from pyroaring import BitMap

from apps.documents.numbers import documents_numbered
from apps.matters.errors import Conflict
from apps.productions.checks.overriding import not_overridden
from apps.productions.checks.reading import read_among
from apps.productions.core.findings import Finding
from apps.productions.models import Clawed, Volume
from apps.productions.privilege.claims import claims_in, privilege_fields
from apps.productions.redaction.state import awaiting_redaction, boxed_since, hidden_passages

LEAVING = ("volume.downloaded", "volume.copied")


def refuse_late_carriers(volume: Volume) -> None:
    """It reads the volume's text, so it is done only after a new claim, and only until the whole has first left."""
    matter, whole = volume.matter, volume.outgoing.whole
    claims = claims_in(matter)
    recoded = (field.codings.filter(changed__gt=volume.ledger_position) for field in privilege_fields(matter).every)
    late = BitMap().union(*(BitMap(rows.values_list("number", flat=True)) for rows in recoded)) & claims.any
    late |= boxed_since(matter, volume.audit_position)
    # A clawback lists the carriers, and a supervisor then rules on each.
    ruled = Clawed.objects.filter(clawback__matter=matter, clawback__confirmed_at__isnull=False)
    late -= BitMap(ruled.values_list("number", flat=True))
    if not late or _has_left(volume):
        return
    from apps.productions.checks.carriers import find_carriers

    secret = late & (claims.withhold | awaiting_redaction(matter, claims.redact))
    hidden = hidden_passages(matter, late - secret)
    found = find_carriers(matter, secret, whole, hidden=hidden, passed=lambda numbers: read_among(matter, numbers))
    kinds = (("duplicate", found.duplicates), ("carrier", found.passages))
    findings = not_overridden(matter, [Finding(rule, BitMap(causes), causes) for rule, causes in kinds], volume.subject)
    if findings:
        count = sum(len(each.documents) for each in findings)
        [source] = documents_numbered(matter, [findings[0].sources.min()])
        raise Conflict(
            f"{count:,} of the documents in {volume} have text that has been claimed as privileged since it was made, "
            f"as in {source.identifier}. Claw that one back, which lists them, or correct its coding."
        )


def _has_left(volume: Volume) -> bool:
    told = (entry.details for entry in volume.matter.audit_entries.filter(event__in=LEAVING))
    return any((each["volume"], each["state"]) == (volume.name, volume.state) and "file" not in each for each in told)
