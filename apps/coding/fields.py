"""Defining fields, and the values that they allow."""

import re
import zlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from apps.coding.models import Field
from apps.coding.signals import field_retiring
from apps.matters.errors import Refusal
from apps.matters.models import Matter, User
from apps.matters.writes import Write, writing

RESPONSIVE = "Responsive"
NO_CLAIM = r"no|none|produce|(not|non|un)[ -]?privileged"
MAX_TEXT = 20_000
MAX_CHOICES = 200
DEFINITION = ("name", "kind", "choices", "required", "condition_field_id", "condition_values", "retired")


def add_standard_fields(write: Write) -> None:
    add_field(write, name=RESPONSIVE, kind=Field.Kind.YES_NO)
    privilege = add_field(write, name="Privilege", kind=Field.Kind.CHOICE, choices=["None", "Redact", "Withhold"])
    add_field(
        write,
        name="Basis",
        kind=Field.Kind.CHOICES,
        choices=["Attorney-client", "Work product", "Common interest"],
        required=True,
        condition_field=privilege,
        condition_values=["Redact", "Withhold"],
    )
    levels = ["None", "Confidential", "Attorneys' eyes only"]
    add_field(write, name="Confidentiality", kind=Field.Kind.CHOICE, choices=levels)
    add_field(write, name="Hot", kind=Field.Kind.YES_NO)
    add_field(write, name="Notes", kind=Field.Kind.TEXT)


def add_field(write: Write, **definition: Any) -> Field:
    return _save(write, Field(matter=write.matter, **definition), "field.created")


def create_field(matter: Matter, *, actor: User, **definition: Any) -> Field:
    with writing(matter, actor) as write:
        return add_field(write, **definition)


def change_field(field: Field, *, actor: User, **definition: Any) -> Field:
    with writing(field.matter, actor) as write:
        before = Field.objects.get(pk=field.pk)
        field.refresh_from_db()
        for name, value in definition.items():
            setattr(field, name, value)
        if field.kind != before.kind:
            raise Refusal("A field's kind cannot change. Retire it and make a new one.")
        if dropped := set(before.choices) - set(field.choices):
            _check_unused(field, dropped)
        if field.retired and not before.retired:
            field_retiring.send(Field, field=field)
        return _save(write, field, "field.changed")


def checked_value(field: Field, value: Any) -> Any:
    """The value as it is stored. An empty one is None, which clears the field."""
    if value is None or value == "" or value == []:
        return None
    if field.kind == Field.Kind.YES_NO:
        if not isinstance(value, bool):
            raise Refusal(f"{field} takes true or false.")
        return value
    if field.kind == Field.Kind.TEXT:
        if not isinstance(value, str) or len(value) > MAX_TEXT:
            raise Refusal(f"{field} takes text of up to {MAX_TEXT:,} characters.")
        # PostgreSQL stores neither NUL nor half a surrogate pair.
        return value.replace("\0", "").encode(errors="replace").decode().strip() or None
    several = field.kind == Field.Kind.CHOICES
    known = {choice.casefold(): choice for choice in field.choices}
    picked = set()
    for item in value if several and isinstance(value, list) else [value]:
        if not isinstance(item, str) or item.casefold() not in known:
            raise Refusal(f"{item!r} is not a choice of {field}, which has {', '.join(field.choices)}.")
        picked.add(known[item.casefold()])
    return [choice for choice in field.choices if choice in picked] if several else picked.pop()


def unmet_requirement(fields: Sequence[Field], values: Mapping[int, Any]) -> str | None:
    """Why a document with these values, by field id, cannot be saved."""
    for field in fields:
        if not field.required or values.get(field.pk) is not None:
            continue
        if field.condition_field_id is None:
            return f"{field} is required."
        if meets_condition(field, values.get(field.condition_field_id)):
            return f"{field} is required {condition_in_words(field)}."
    return None


def meets_condition(field: Field, other_value: Any) -> bool:
    """Whether this value of its condition's field makes `field` required."""
    return any(value in field.condition_values for value in _as_list(other_value))


def lowers_privilege(field: Field, old: Any, new: Any) -> bool:
    """Whether a document would be less protected. Between choices that cannot be ranked, it may be."""
    names = [field.name, *field.choices, field.condition_field.name if field.condition_field else ""]
    if not re.search("privileg|withh[eo]ld", " ".join(names), re.IGNORECASE):
        return False
    before, after = ({value_in_words(item).casefold() for item in _as_list(value)} for value in (old, new))
    lost = {claim for claim in before - after if not re.fullmatch(NO_CLAIM, claim)}
    return bool(lost - {"redact"} if "withhold" in after else lost)


def panel_version(fields: Iterable[Field]) -> str:
    """Changes whenever the coding panel must be drawn again."""
    return str(zlib.crc32(repr([[getattr(field, name) for name in DEFINITION] for field in fields]).encode()))


def condition_in_words(field: Field) -> str:
    return f"when {field.condition_field} is {' or '.join(map(value_in_words, field.condition_values))}"


def value_in_words(value: Any) -> str:
    if isinstance(value, bool):
        return "Yes" if value else "No"
    return "; ".join(_as_list(value))


def _as_list(value: Any) -> list[Any]:
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


def _save(write: Write, field: Field, event: str) -> Field:
    others = write.matter.fields.exclude(pk=field.pk)
    if field.name.casefold() in {other.name.casefold() for other in others}:
        raise Refusal(f"There is a field named {field.name!r} already.")
    if field.kind not in (Field.Kind.CHOICE, Field.Kind.CHOICES):
        field.choices = []
    elif not 0 < len(field.choices) <= MAX_CHOICES:
        raise Refusal(f"A field with choices needs from 1 to {MAX_CHOICES} of them.")
    elif len({choice.casefold() for choice in field.choices}) < len(field.choices):
        raise Refusal("Two choices have the same name.")
    elif any(";" in choice for choice in field.choices):
        raise Refusal("A choice cannot hold a semicolon, which separates choices in imports and exports.")

    if not field.required or field.condition_field is None:
        field.condition_field, field.condition_values = None, []
    elif field.condition_field not in others:
        raise Refusal("A condition must be on another field of this matter.")
    elif not field.condition_values or any(v not in field.condition_field.options for v in field.condition_values):
        raise Refusal(f"Say which values of {field.condition_field} make {field} required.")
    else:  # As the field spells them: to Python, 1 is among [True, False].
        field.condition_values = [value for value in field.condition_field.options if value in field.condition_values]
    field.save()
    write.audit(event, field=field.pk, **{name: getattr(field, name) for name in DEFINITION})
    return field


def _check_unused(field: Field, dropped: set[str]) -> None:
    used = {item for value in field.decisions.values_list("value", flat=True).distinct() for item in _as_list(value)}
    used.update(*(other.condition_values for other in Field.objects.filter(condition_field=field)))
    if dropped & used:
        raise Refusal(f"The choice {min(dropped & used)!r} is in use, so it cannot be removed or renamed.")
