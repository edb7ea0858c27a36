"""A matter's choices of how text becomes weighted terms. docs/preparation.md describes each."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, fields, replace
from typing import Any

import Stemmer

from apps.modeling.core.stopwords import STOP_LISTS

NONE = "none"
MOST_LISTED, LONGEST_LISTED = 2000, 100
CHOICES: dict[str, tuple[Any, ...]] = {
    "stemming": (NONE, *Stemmer.algorithms()),
    "stop_words": (NONE, *STOP_LISTS),
    "word_ngrams": (1, 2, 3),
    "character_ngrams": (0, 3, 4, 5),
    "weighting": ("tf-idf", "binary", "tf", "bm25"),
    "latent": (NONE, "lsa", "plsa"),
}
RANGES = {"selection": (0, 1_000_000), "latent_dimensions": (2, 500)}

# One of each option, as `simulate --prepare` takes it.
EXAMPLES = (
    "keep_case=yes",
    "stemming=none",
    "stemming=porter",
    "stop_words=english",
    "own_stop_words=said,please,thanks",
    "word_ngrams=2",
    "character_ngrams=4",
    "money=yes",
    "dates=yes",
    "numbers=yes",
    "boilerplate=yes",
    "weighting=binary",
    "weighting=tf",
    "weighting=bm25",
    "subject=no",
    "people=no",
    "domains=no",
    "file_type=yes",
    "month=no",
    "selection=2000",
    "latent=lsa",
    "latent=plsa",
    "predictions=yes",
)
_SWITCH = {"yes": True, "true": True, "on": True, "1": True, "no": False, "false": False, "off": False, "0": False}


class BadPreparation(ValueError):
    """Its message is fit to show."""


@dataclass(frozen=True)
class Preparation:
    keep_case: bool = False
    stemming: str = "english"
    stop_words: str = NONE
    own_stop_words: tuple[str, ...] = ()
    word_ngrams: int = 1  # The most words in a term.
    character_ngrams: int = 0  # How many characters each has; 0 for none.
    # Each of these three puts one token in the place of all that it finds.
    money: bool = False
    dates: bool = False
    numbers: bool = False
    boilerplate: bool = False  # Remove repeated disclaimers and signatures,
    spared: tuple[str, ...] = ()  # but for the passages with these ids.
    weighting: str = "tf-idf"
    # Metadata, by kind.
    subject: bool = True
    people: bool = True
    domains: bool = True
    file_type: bool = False
    month: bool = True
    # The rest change nothing that is counted: they are read when a model is fitted.
    selection: int = 0  # How many terms a model may use; 0 for all.
    latent: str = NONE
    latent_dimensions: int = 100
    predictions: bool = False  # Other fields' predictions are features.

    def __post_init__(self) -> None:
        for field in fields(self):
            name, value = field.name, getattr(self, field.name)
            if isinstance(field.default, tuple):
                object.__setattr__(self, name, _listed(name, value))
            elif name in CHOICES and (value not in CHOICES[name] or type(value) is not type(field.default)):
                raise BadPreparation(f"{name} is one of {', '.join(map(str, CHOICES[name]))}; not {value!r}.")
            elif name in RANGES and not (type(value) is int and RANGES[name][0] <= value <= RANGES[name][1]):
                raise BadPreparation(f"{name} is a whole number from {RANGES[name][0]} to {RANGES[name][1]:,}.")
            elif type(value) is not type(field.default):
                raise BadPreparation(f"{name} is yes or no, not {value!r}.")

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "Preparation":
        """From plain data. What is left out has its default."""
        return cls().changed(options)

    def changed(self, options: Mapping[str, Any]) -> "Preparation":
        names = [field.name for field in fields(self)]
        if unknown := [name for name in options if name not in names]:
            raise BadPreparation(f"There is no option {unknown[0]!r}. The options are {', '.join(names)}.")
        return replace(self, **options)

    def assigned(self, assignments: Iterable[str]) -> "Preparation":
        """With each NAME=VALUE applied."""
        options: dict[str, Any] = {}
        for assignment in assignments:
            name, equals, value = (part.strip().lower() for part in assignment.partition("="))
            if not equals:
                raise BadPreparation(f"Expected NAME=VALUE, such as stemming=none, not {assignment!r}.")
            name = name.replace("-", "_")
            options[name] = _parsed(value, getattr(Preparation, name, None))
        return self.changed(options)

    def options(self) -> dict[str, Any]:
        """As JSON holds it."""
        return {name: list(value) if isinstance(value, tuple) else value for name, value in asdict(self).items()}

    def changes_from(self, other: "Preparation") -> dict[str, Any]:
        before = other.options()
        return {name: value for name, value in self.options().items() if value != before[name]}

    @property
    def counting(self) -> "Preparation":
        """Without the options that change nothing in the stored features."""
        return replace(self, selection=0, latent=NONE, latent_dimensions=DEFAULT.latent_dimensions, predictions=False)


def _listed(name: str, value: Any) -> tuple[str, ...]:
    if not isinstance(value, list | tuple) or not all(isinstance(each, str) for each in value):
        raise BadPreparation(f"{name} is a list of words.")
    if len(value) > MOST_LISTED or any(len(each) > LONGEST_LISTED for each in value):
        raise BadPreparation(f"{name} takes up to {MOST_LISTED:,} words of up to {LONGEST_LISTED} characters.")
    return tuple(sorted({each.strip().lower() for each in value} - {""}))


def _parsed(value: str, default: Any) -> Any:
    """The value in its default's type if it can be read so, or else as it is, to be refused by name."""
    if isinstance(default, bool):
        return _SWITCH.get(value, value)
    if isinstance(default, int):
        return int(value) if value.isdecimal() and len(value) < 10 else value
    return value.replace(",", " ").split() if isinstance(default, tuple) else value


DEFAULT = Preparation()
