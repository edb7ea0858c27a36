"""Saved specifications. A volume keeps a copy of its own, so changing one changes nothing that has been made."""

from collections.abc import Mapping
from typing import Any

from apps.coding.models import Field
from apps.matters.errors import Refusal
from apps.matters.models import Matter, User
from apps.matters.writes import writing
from apps.productions.core.specification import BadSpecification, Specification
from apps.productions.models import SavedSpecification


def specification_from(choices: Mapping[str, Any]) -> Specification:
    try:
        return Specification.from_json(choices)
    except BadSpecification as error:
        raise Refusal(str(error)) from error


def specification_named(matter: Matter, name: str) -> SavedSpecification:
    saved = {each.name.casefold(): each for each in matter.specifications.all()}
    if name.casefold() not in saved:
        known = f"It has {', '.join(map(str, saved.values()))}." if saved else "It has none saved."
        raise Refusal(f"The matter has no specification named {name!r}. {known}")
    return saved[name.casefold()]


def save_specification(
    matter: Matter,
    name: str,
    specification: Specification,
    *,
    actor: User | None,
    replacing: SavedSpecification | None = None,
) -> SavedSpecification:
    name = name.strip()
    if not 0 < len(name) <= 100 or not name.isprintable():
        raise Refusal("A specification needs a name of up to 100 characters.")
    legend_field(matter, specification)
    column_fields(matter, specification)
    saved = replacing or SavedSpecification(matter=matter)
    with writing(matter, actor) as write:
        if any(other.name.casefold() == name.casefold() and other != saved for other in matter.specifications.all()):
            raise Refusal(f"There is a specification named {name!r} already.")
        saved.name, saved.choices = name, specification.to_json()
        saved.save()
        write.audit("specification.saved", name=name, choices=saved.choices)
    return saved


def delete_specification(saved: SavedSpecification, *, actor: User | None) -> None:
    with writing(saved.matter, actor) as write:
        write.audit("specification.deleted", name=saved.name)
        saved.delete()


def legend_field(matter: Matter, specification: Specification) -> Field | None:
    """A field that has been renamed is refused: its documents would otherwise go out with no legend."""
    if not specification.legend_field:
        return None
    field = _field(matter, specification.legend_field, "Name the field that gives the legends, or none.")
    if field.kind == Field.Kind.TEXT:
        raise Refusal(f"{field} holds free text, which cannot be stamped as a legend. Name a field with choices.")
    return field


def column_fields(matter: Matter, specification: Specification) -> dict[str, Field]:
    return {name: _field(matter, name, "Take it out of the columns.") for name in specification.coding_fields}


def _field(matter: Matter, name: str, remedy: str) -> Field:
    for field in matter.fields.all():
        if field.name.casefold() == name.casefold():
            return field
    raise Refusal(f"The specification names the field {name!r}, which the matter does not have. {remedy}")
