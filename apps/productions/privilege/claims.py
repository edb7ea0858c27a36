"""Which documents are claimed as privileged, whatever has been done to the fields that say so."""

import re
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from pyroaring import BitMap

from apps.coding.fields import NO_CLAIM
from apps.coding.models import Field
from apps.matters.errors import Refusal
from apps.matters.models import Matter
from apps.search.coded import coded_with

_OF_PRIVILEGE = re.compile(r"privileg|\bpriv\b|withh[eo]ld|work[ -]?product|attorney[ -]?client", re.IGNORECASE)
_IN_PART = re.compile(
    r"(privileged?\W+)?(redact(ed|ions?)?|in part|partial(ly)?)(\W+(for )?privileged?)?|partly privileged"
    r"|produce (redacted|with redactions)",
    re.IGNORECASE,
)


class Treatment(StrEnum):
    NONE = "none"
    REDACT = "redact"
    WITHHOLD = "withhold"


@dataclass(frozen=True)
class Claims:
    """No document is in both."""

    withhold: BitMap
    redact: BitMap

    @property
    def any(self) -> BitMap:
        return self.withhold | self.redact


@dataclass(frozen=True)
class PrivilegeFields:
    """Every matter begins with Responsive, Privilege and Basis, and no field is ever deleted.

    So those three are known by their places, whatever they are called now.
    """

    every: list[Field]

    @property
    def responsive(self) -> Field:
        return self.every[0]

    @property
    def basis(self) -> Field:
        return self.every[2]

    @property
    def deciding(self) -> list[Field]:
        """Those that are about privilege, retired ones too. Any value of theirs that is not plainly a no is a claim."""
        added = [each for each in self.every[3:] if each.kind != Field.Kind.TEXT and _OF_PRIVILEGE.search(each.name)]
        return [self.every[1], *added]

    @property
    def claiming(self) -> dict[Field, dict[Any, Treatment]]:
        """The values that are claims. Another field may have one too, such as Confidentiality: Privileged."""
        deciding, found = self.deciding, dict[Field, dict[Any, Treatment]]()
        for field in self.every[1:2] + self.every[3:]:
            values = [value for value in field.options if field in deciding or _OF_PRIVILEGE.search(str(value))]
            if claims := {value: how for value in values if (how := treatment_of(value)) != Treatment.NONE}:
                found[field] = dict(claims)
        return found

    def for_review(self) -> Field:
        """The one that second-level review codes."""
        for field in self.deciding:
            usable = field.kind in (Field.Kind.CHOICE, Field.Kind.YES_NO) and not field.retired
            if usable and {Treatment.NONE, Treatment.WITHHOLD} <= set(map(treatment_of, field.options)):
                return field
        raise Refusal("Privilege review needs a field in use, named Privilege, with the choices None and Withhold.")


def privilege_fields(matter: Matter) -> PrivilegeFields:
    return PrivilegeFields(list(Field.objects.filter(matter=matter)))


def treatment_of(value: Any) -> Treatment:
    """Of one value of a privilege field. A claim that cannot be told apart counts as withholding."""
    if value is None or value is False or re.fullmatch(NO_CLAIM, str(value).casefold()):
        return Treatment.NONE
    return Treatment.REDACT if _IN_PART.fullmatch(str(value)) else Treatment.WITHHOLD


def claims_in(matter: Matter) -> Claims:
    fields = privilege_fields(matter)
    found = {Treatment.WITHHOLD: BitMap(), Treatment.REDACT: BitMap()}
    for field, values in fields.claiming.items():
        for value, treatment in values.items():
            found[treatment] |= coded_with(matter, field, [value])
    # A basis with no word on privilege is a claim left half made.
    grounds = [value for value in fields.basis.options if treatment_of(value) != Treatment.NONE]
    half_made = BitMap().union(*(coded_with(matter, fields.basis, [value]) for value in grounds))
    half_made.difference_update(*(coded_with(matter, field, [None]) for field in fields.deciding))
    withhold = found[Treatment.WITHHOLD] | half_made
    return Claims(withhold, found[Treatment.REDACT] - withhold)


def refuse_to_drop_claims(changed: Field) -> None:
    """Before a field is saved: an added one is known as a privilege field only by its name."""
    if changed.pk is None:
        return
    before = privilege_fields(changed.matter)
    after = PrivilegeFields([changed if field == changed else field for field in before.every])
    for value in before.claiming.get(changed, {}).keys() - after.claiming.get(changed, {}).keys():
        if claimed := coded_with(changed.matter, changed, [value]):
            raise Refusal(
                f"This field claims privilege for {len(claimed):,} documents, and would no longer under that name. "
                "Keep the word “privilege” in its name, or recode them first."
            )
