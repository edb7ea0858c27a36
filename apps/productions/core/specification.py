"""What the parties have agreed about the form of a production."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from difflib import get_close_matches
from functools import cached_property
from typing import Any
from zoneinfo import available_timezones

from apps.productions.core.columns import COLUMNS, DEFAULT, FIELD, HEADER, source_and_heading

IMAGE_FORMATS = {"pdf": "Searchable PDF, one per document", "tiff": "Group 4 TIFF, one per page"}
DATE_FORMATS = {
    "YYYY-MM-DD": "{0:04}-{1:02}-{2:02}",
    "MM/DD/YYYY": "{1:02}/{2:02}/{0:04}",
    "DD/MM/YYYY": "{2:02}/{1:02}/{0:04}",
}
MOST_COLUMNS, MOST_WORDING = 200, 200


class BadSpecification(ValueError):
    """Its message is for the person who wrote the specification."""


@dataclass(frozen=True)
class Specification:
    image_format: str = "pdf"
    colour: bool = True  # Among TIFFs, a page with colour is a JPEG.
    natives: tuple[str, ...] = ("spreadsheet",)  # Kinds of document, or extensions, that go out as their files.
    hidden_content: bool = True  # Comments, tracked changes and speaker's notes are imaged.
    text: bool = True
    columns: tuple[str, ...] = DEFAULT
    date_format: str = "YYYY-MM-DD"  # The only one that no reader can take the wrong way round.
    time_zone: str = ""  # Empty for the matter's.
    legend_field: str = "Confidentiality"  # Empty for no legends.
    legends: dict[str, str] = field(default_factory=dict)  # By choice. One not named here is stamped in capitals.
    withheld_wording: str = "Document withheld for privilege"
    native_wording: str = "Document produced in native format"

    def __post_init__(self) -> None:
        for name, allowed in (("image_format", IMAGE_FORMATS), ("date_format", DATE_FORMATS)):
            if getattr(self, name) not in allowed:
                raise BadSpecification(f"{name} is one of {', '.join(allowed)}, not {getattr(self, name)!r}.")
        if self.time_zone and self.time_zone not in available_timezones():
            raise BadSpecification(f"{self.time_zone!r} is not a time zone, such as America/Chicago.")
        if not (self.withheld_wording.strip() and self.native_wording.strip()):
            raise BadSpecification("A slip sheet must say why it is there.")
        for wording in (self.withheld_wording, self.native_wording, *self.legends.values()):
            if len(wording) > MOST_WORDING or not wording.isprintable():
                raise BadSpecification(f"A legend or a slip sheet is one line of up to {MOST_WORDING} characters.")
        self._check_columns()

    @classmethod
    def from_json(cls, choices: Mapping[str, Any]) -> "Specification":
        """What is left out has its default. Raises BadSpecification."""
        usual, values = cls(), {}
        for name, value in choices.items():
            if name not in (names := [each.name for each in fields(cls)]):
                raise BadSpecification(f"A specification has no choice {name!r}. It has {', '.join(names)}.")
            kind = type(getattr(usual, name))
            value = tuple(value) if isinstance(value, list) else value
            parts = value.values() if isinstance(value, dict) else value if isinstance(value, tuple) else ()
            if not isinstance(value, kind) or not all(isinstance(part, str) for part in parts):
                wanted = {bool: "true or false", str: "text", tuple: "a list of names", dict: "text for each choice"}
                raise BadSpecification(f"{name} takes {wanted[kind]}.")
            values[name] = value
        return cls(**values)

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"natives": list(self.natives), "columns": list(self.columns)}

    @cached_property
    def sources(self) -> list[str]:
        return [source_and_heading(column)[0] for column in self.columns]

    @cached_property
    def headings(self) -> list[str]:
        return [source_and_heading(column)[1] for column in self.columns]

    @property
    def coding_fields(self) -> list[str]:
        """The names of those whose values go out."""
        return [source.removeprefix(FIELD) for source in self.sources if source.startswith(FIELD)]

    def legend_for(self, choice: str) -> str:
        agreed = {name.casefold(): legend for name, legend in self.legends.items()}
        return agreed.get(choice.casefold(), "" if choice.casefold() == "none" else choice.upper())

    def _check_columns(self) -> None:
        if len(self.columns) > MOST_COLUMNS:
            raise BadSpecification(f"A DAT has at most {MOST_COLUMNS} columns.")
        seen = set()
        for source, heading in zip(self.sources, self.headings, strict=True):
            if source not in COLUMNS and not (source.startswith((FIELD, HEADER)) and source.partition(":")[2]):
                close = get_close_matches(source, COLUMNS, 1)
                advice = f"Did you mean {close[0]}?" if close else f"A coding field is written {FIELD}NAME."
                raise BadSpecification(f"There is no column {source!r}. {advice}")
            if not heading.isprintable():
                raise BadSpecification(f"The heading {heading!r} has a control character.")
            if heading.casefold() in seen:
                raise BadSpecification(f"Two columns are headed {heading}.")
            seen.add(heading.casefold())
        if "BEGBATES" not in self.sources:
            raise BadSpecification("The columns must include BEGBATES, which joins the DAT to the images.")
