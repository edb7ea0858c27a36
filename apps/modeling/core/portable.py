"""A linear model as plain data, by term and not by column, so that it can rank another collection."""

import json
import math
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from apps.modeling.core.dense import DENSE
from apps.modeling.core.linear import Model
from apps.modeling.core.preparation import BadPreparation, Preparation
from apps.modeling.core.store import Features
from apps.modeling.core.vocabulary import UNKNOWN, hash_spellings, spell

FORMAT, VERSION = "reviewplatform-model", 1
EXPORTED = 2000  # The strongest terms: few enough to be read through before they leave the matter.
MOST_BYTES, MOST_TERMS, LONGEST_TERM, HEAVIEST = 10 << 20, 100_000, 500, 1e6
# These decide what a term and its weight mean. The other options only add or remove terms, or name the client's words.
BINDING = ("keep_case", "stemming", "word_ngrams", "character_ngrams", "money", "dates", "numbers", "weighting")
# Kinds of term that point at people or particulars, and so stay behind unless they are asked for.
GUARDED = {
    "person": "People: senders and recipients",
    "domain": "Their domains",
    "name": "Words that are part of their names",
    "number": "Terms with digits, such as accounts and months",
}
_FULL_NAME = re.compile(r"[^\W\d_]+(?:[._, ]+[^\W\d_]+){1,2}")


class BadModel(ValueError):
    """Its message is fit to show."""


class Term(NamedTuple):
    term: str
    weight: float
    kind: str  # A key of GUARDED, or "word".


@dataclass(frozen=True)
class Portable:
    preparation: dict[str, Any]
    intercept: float
    weights: dict[str, float]

    def dumps(self) -> str:
        """A line a term, strongest first, so that it can be read and pruned in any editor."""
        head = {"format": FORMAT, "version": VERSION, "preparation": self.preparation, "intercept": self.intercept}
        weights = dict(sorted(self.weights.items(), key=lambda pair: (-abs(pair[1]), pair[0])))
        return json.dumps(head | {"weights": weights}, indent=1, ensure_ascii=False) + "\n"


def terms_of(features: Features, model: Model, most: int = EXPORTED) -> list[Term]:
    """Strongest first, by weight on a document's vector. Latent and predicted features belong to their matter alone."""
    places = np.flatnonzero(model.columns < min(DENSE, len(features.vocabulary)))
    columns, weights = model.columns[places], model.weights[places]
    order = np.argsort(-np.abs(weights / features.idf[columns]), kind="stable")[:most]
    people = features.vocabulary.terms_starting("person:", columns)
    names = _names(features, (term.removeprefix("person:") for term in people))
    kept = zip(map(features.vocabulary.term, columns[order].tolist()), weights[order].tolist(), strict=True)
    return [Term(term, float(f"{w:.6g}"), _kind(term, names)) for term, w in kept if len(term) <= LONGEST_TERM]


def binding(preparation: Preparation) -> dict[str, Any]:
    return {name: getattr(preparation, name) for name in BINDING}


def pruned(
    terms: Iterable[Term], *, include: Collection[str] = (), keep: Collection[str] = (), without: Collection[str] = ()
) -> dict[str, float]:
    """`include` has guarded kinds and `keep` guarded terms. `without` also takes the phrases that hold its terms."""
    wanted, unwanted = set(keep), set(without)
    return {
        term: weight
        for term, weight, kind in terms
        if (kind not in GUARDED or kind in include or term in wanted) and unwanted.isdisjoint([term, *_parts(term)])
    }


def parse(content: bytes) -> Portable:
    if len(content) > MOST_BYTES:
        raise BadModel(f"It is larger than {MOST_BYTES >> 20} MB, which no exported model is.")
    try:
        data = json.loads(content, object_pairs_hook=_without_repeats, parse_int=float)
    except json.JSONDecodeError as error:
        raise BadModel(f"It is not JSON: at line {error.lineno}, {error.msg.lower().removesuffix(' at')}.") from None
    except UnicodeDecodeError:
        raise BadModel("It is not JSON text in UTF-8.") from None
    except RecursionError:
        raise BadModel("It is nested far more deeply than a model is.") from None
    if not isinstance(data, dict) or data.get("format") != FORMAT:
        raise BadModel(f'It is not an exported model: it lacks "format": "{FORMAT}".')
    if _number(data.get("version"), "The version") != VERSION:
        raise BadModel(f"It is of version {data['version']:g} of the format, and this site reads version {VERSION}.")
    weights = data.get("weights")
    if not isinstance(weights, dict) or not 0 < len(weights) <= MOST_TERMS:
        raise BadModel(f'"weights" must be an object of 1 to {MOST_TERMS:,} terms, each with its weight.')
    for term, weight in weights.items():
        if not 0 < len(term) <= LONGEST_TERM or re.search("[\ud800-\udfff]", term):
            raise BadModel(f"{term[:40]!r} is no term: a term is text of 1 to {LONGEST_TERM} characters.")
        _number(weight, f"The weight of {term[:40]!r}")
    return Portable(_preparation(data.get("preparation")), _number(data.get("intercept"), "The intercept"), weights)


def differences(model: Portable, features: Features) -> list[str]:
    return [
        f"{name} is {_said(model.preparation[name])} in the model and {_said(here)} here"
        for name, here in binding(features.preparation).items()
        if model.preparation[name] != here
    ]


def prior_of(model: Portable, features: Features) -> Model:
    """In these features' columns. Terms that no document here has are left out."""
    columns = features.vocabulary.find(hash_spellings(spell(list(model.weights))))
    known = np.flatnonzero(columns != UNKNOWN)
    known = known[columns[known].argsort()]
    weights = np.fromiter(model.weights.values(), np.float32)
    return Model(features.lineage, columns[known].astype(np.uint32), weights[known], model.intercept)


def checked_prior(model: Portable, features: Features) -> Model:
    if unlike := differences(model, features):
        raise BadModel(f"Its text was prepared differently: {'; '.join(unlike)}. Change Text preparation to match.")
    if not len((prior := prior_of(model, features)).columns):
        raise BadModel("None of its terms occurs in this matter.")
    return prior


def _names(features: Features, people: Iterable[str]) -> set[str]:
    """From "ann.lee@a.com" and "Lee, Ann", but not from "sales@a.com"."""
    named = (person.partition("@")[0] for person in people)
    words = {word for name in named if _FULL_NAME.fullmatch(name) for word in re.split("[._, ]+", name)}
    spellings = " ".join(f"{word} {word.capitalize()}" for word in words if len(word) > 2)
    return set(features.terms_of(spellings))


def _parts(term: str) -> list[str]:
    return term.removeprefix("subject:").split()


def _kind(term: str, names: set[str]) -> str:
    if (prefix := term.partition(":")[0]) in ("person", "domain") and prefix != term:
        return prefix
    if not names.isdisjoint(_parts(term)):
        return "name"
    return "number" if re.search(r"\d", term) else "word"


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    made: dict[str, Any] = {}
    for name, value in pairs:
        if name in made:
            raise BadModel(f"It gives {name[:40]!r} twice.")
        made[name] = value
    return made


def _number(value: Any, what: str) -> float:
    if type(value) is not float or not math.isfinite(value) or abs(value) > HEAVIEST:
        raise BadModel(f"{what} must be a number within {HEAVIEST:,.0f} of zero, without quotation marks.")
    return value


def _preparation(given: Any) -> dict[str, Any]:
    if not isinstance(given, dict) or any(name not in given for name in BINDING):
        raise BadModel(f'"preparation" must give {", ".join(BINDING)}.')
    options = {name: int(v) if isinstance(v, float) and v.is_integer() else v for name, v in given.items()}
    try:
        return binding(Preparation.of(options))
    except BadPreparation as error:
        raise BadModel(f"Its preparation is not one that this site has. {str(error)[:500]}") from None


def _said(value: Any) -> str:
    return ("no", "yes")[value] if isinstance(value, bool) else str(value)
