"""Overriding the check. It takes a supervisor and a reason, and excuses only what had been found by then."""

from collections.abc import Iterator, Sequence

from pyroaring import BitMap

from apps.documents.models import DocumentSet
from apps.documents.sets import store_set, stored_set
from apps.matters.errors import Refusal
from apps.matters.models import Matter, Role
from apps.matters.writes import Write
from apps.productions.core.findings import Finding
from apps.productions.models import Override

LONGEST_REASON = 2000
EVENT = "check.overridden"


def record_override(write: Write, findings: Sequence[Finding], reason: str, *, subject: str) -> Override:
    """`subject` names the one production or release, as it does for `check`. With no actor, it is from a command."""
    matter, actor, reason = write.matter, write.actor, reason.strip()
    roles = [role for role in Role if role.covers(Role.SUPERVISOR)]
    if actor and not (actor.is_superuser or matter.memberships.filter(user=actor, role__in=roles).exists()):
        raise Refusal("Only a supervisor can override the check.")
    if not 0 < len(reason) <= LONGEST_REASON or "\0" in reason:
        raise Refusal(f"An override needs a reason, of up to {LONGEST_REASON:,} characters.")
    if not findings:
        raise Refusal("There is nothing to override.")
    if firm := [finding for finding in findings if not finding.overridable]:
        raise Refusal(f"{firm[0].sentence} {firm[0].remedy}")
    covers = {
        finding.rule: {
            "count": len(finding.documents),
            "documents": store_set(matter, finding.documents),
            "sources": store_set(matter, finding.sources),
        }
        for finding in findings
    }
    write.audit(EVENT, subject=subject, reason=reason, covers=covers)
    return Override.objects.create(matter=matter, subject=subject, reason=reason, covers=covers, created_by=actor)


def not_overridden(matter: Matter, findings: Sequence[Finding], subject: str) -> list[Finding]:
    """A document is found anew if it is under another rule, or carries the text of a document that was no cause."""
    overrides, left = list(matter.overrides.filter(subject=subject)) if subject and findings else [], []
    for finding in findings:
        covers = [each.covers[finding.rule] for each in overrides if finding.rule in each.covers]
        excused = (BitMap().union(*(stored_set(each[part]) for each in covers)) for part in ("documents", "sources"))
        if (rest := finding.beyond(*excused) if finding.overridable else finding).documents:
            left.append(rest)
    return left


def override_faults(matter: Matter) -> Iterator[str]:
    entries = [entry.details for entry in matter.audit_entries.filter(event=EVENT)]
    for override in matter.overrides.all():
        digests = {cover[part] for cover in override.covers.values() for part in ("documents", "sources")}
        if {"subject": override.subject, "reason": override.reason, "covers": override.covers} not in entries:
            yield f"The override of {override.created_at:%Y-%m-%d} does not match the audit log."
        elif DocumentSet.objects.filter(pk__in=digests).count() != len(digests):
            yield f"The documents that the override of {override.created_at:%Y-%m-%d} covers are no longer on record."
