"""Naming clusters by the words and phrases that set them apart, spelt as their documents spell them.

The features will not do for this: they hold stems, and count quoted headers, signatures and disclaimers as text.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from apps.analytics.core.cluster_tree import NONE
from apps.modeling.core.stopwords import MAIL_WORDS, STOP_LISTS
from apps.modeling.core.words import term

TERMS = 6
OPENING = 2000  # Of a text, so many characters are read.
BOILERPLATE_SUBJECTS = 4  # A line that comes under so many subjects is a signature or a footer.
SIGNATURE_LINE = 40  # Lines that are shorter on average, with a telephone number, are a signature.
SUBJECT_BONUS = 2  # For a term that is always in the subject, which is its writer's own label.
PHRASE_SHARE = 0.55  # A phrase stands for its word if it has this share of the word's documents.
NAME_WEIGHT = 0.15  # Who wrote says less than what about, and quoted headers repeat it.

_FILLER = """
    able ago article asked attached attachment back best bit call called click come comes copy currently day days doc
    e-mail email emails fax feel file find following fyi give go goes going gone good great guess guys hey hope image
    inc info just keep know last later like link look looking looks lot made mail make many maybe need needed needs new
    next nbsp note ok okay pdf people phone probably put questions regarding right said say says see seems send
    sincerely soon sorry sure take tell thing things think thought time today told tomorrow tonight try two use used
    using want wanted wants way week work writes xls yeah year years yesterday
    advise apparently appreciate believe better calls continue current discuss discussed follow forward given handle
    interested little long mrs old past person received rest rgds sending short simply talk talked working
    monday tuesday wednesday thursday friday saturday sunday mon tue tues wed thu thur thurs fri sat
    january february march april june july august september october november december
    jan feb mar apr jun jul aug sep sept oct nov dec cst cdt est edt pst pdt gmt utc
    """
_UNSAID = frozenset(_FILLER.split()).union(MAIL_WORDS, STOP_LISTS["english"])
_HEADER = re.compile(
    r"^[>\s]*(?:(?:from|to|cc|bcc|sent|sent by|date|importance|received|references|(?!e-mail)\w+(?:-\w+)+):|-{3,}.*\w)"
    r"|\d:\d\d(?::\d\d)? ?[ap]m\s*$|\b(?:wrote|writes):\s*$|\w/\w+/\w+@|@.*@",
    re.IGNORECASE,
)
_DISCLAIMER = re.compile(
    r"intended (?:only |solely )?(?:recipient|for the|addressee)|received this \S+ in error|unsubscribe"
    r"|all rights reserved|(?:may (?:contain|be)|contains|is) (?:\w+ ){0,3}(?:confidential|privileged)"
    r"|strictly prohibited|confidentiality notice"
)
_TELEPHONE = re.compile(r"\d{3}\)?[ ./-]{1,2}\d{3,4}[ .-]\d{4}\b")
_PARAGRAPHS = re.compile(r"\n[> \t\r]*\n")
_QUOTING = "> \t\r"
# A word, or else whatever parts a phrase. An address, a path or a code is no word.
_PIECES = re.compile(
    r"(?<![^\s(\[\"'“>])([^\W\d_]{2,20}(?:[-&][^\W\d_]{1,20})?)(?:['’]s)?(?![^\s,.;:!?)\]\"”]|\.\w)|\S+"
)
_LETTERS = re.compile(r"[^\W\d_]+")
_DOMAIN = re.compile(r"@[\w.-]+")


class Sampled(NamedTuple):
    leaf: int
    subject: str
    people: str  # Its sender and recipients.
    text: str


def labels_of(parents: Sequence[int], sizes: Sequence[int], documents: Sequence[Sampled]) -> list[list[str]]:
    """For each cluster, its terms, best first. `sizes` are the leaves', and `documents` a sample of each leaf."""
    wording = _Wording(documents)
    sampled = Counter(document.leaf for document in documents)
    holders: dict[int, Counter[str]] = defaultdict(Counter)
    for document, terms in zip(documents, wording.terms, strict=True):
        holders[document.leaf].update(terms)
    # For the whole, each cluster and each leaf: how many documents have each term, by estimate and in the sample.
    estimated: dict[int, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    seen: dict[int, Counter[str]] = defaultdict(Counter)
    totals: Counter[int] = Counter()
    for leaf, counted in holders.items():
        for node in {leaf, parents[leaf], NONE}:
            totals[node] += sizes[leaf]
            seen[node].update(counted)
            tally, weight = estimated[node], sizes[leaf] / sampled[leaf]
            for each, count in counted.items():
                tally[each] += count * weight

    def label(node: int) -> list[str]:
        def elsewhere(each: str, whole: int) -> float:
            return (estimated[whole][each] - estimated[node][each]) / max(totals[whole] - totals[node], 1)

        scores = {}
        for each, count in seen[node].items():
            if count >= min(2, totals[node]):
                # One holder is taken off, since what two or three of a sample share may be chance.
                share = estimated[node][each] / totals[node] * (1 - 0.9 / count)
                others = (elsewhere(each, NONE) + elsewhere(each, parents[node])) / 2
                scores[each] = share * math.log(share / (others + 0.004)) * wording.weight(each)
        return [wording.spelling(each) for each in _chosen(scores, seen[node])]

    return [label(node) for node in range(len(parents))]


def _chosen(scores: Mapping[str, float], holders: Mapping[str, int]) -> list[str]:
    """The best terms that repeat no word."""
    ranked = sorted((each for each in scores if scores[each] > 0), key=lambda each: (-scores[each], each))[:80]
    chosen: list[str] = []
    used: set[str] = set()
    for each in ranked:
        phrases = (p for p in ranked if " " in p and each in p.split() and holders[p] >= PHRASE_SHARE * holders[each])
        best = next((phrase for phrase in phrases if used.isdisjoint(phrase.split())), each)
        if used.isdisjoint(best.split()):
            chosen.append(best)
            used.update(best.split())
        if len(chosen) == TERMS:
            break
    return chosen


class _Wording:
    """Each document's terms, which are stems and pairs of stems, and how they were spelt."""

    def __init__(self, documents: Sequence[Sampled]) -> None:
        self._stem = lru_cache(maxsize=None)(_stem)
        self._spellings: dict[str, Counter[str]] = defaultdict(Counter)
        self._in_subjects: Counter[str] = Counter()
        people = {word for each in documents for word in _LETTERS.findall(_DOMAIN.sub(" ", each.people))}
        self._people = set(map(self._stem, people))
        self.weight = lru_cache(maxsize=None)(self._weight)
        texts = [list(_prose(document.text)) for document in documents]
        subjects: dict[str, set[str]] = defaultdict(set)
        for document, lines in zip(documents, texts, strict=True):
            # Without a subject, the opening tells versions of one document from different ones.
            about = " ".join(filter(None, map(self._stem, _LETTERS.findall(document.subject or document.text[:60]))))
            for line in lines:
                subjects[line].add(about)
        self.terms = [
            self._terms(document.subject, [line for line in lines if len(subjects[line]) < BOILERPLATE_SUBJECTS])
            for document, lines in zip(documents, texts, strict=True)
        ]

    def spelling(self, each: str) -> str:
        """The commonest. A word is in capitals only if it nearly always is."""
        spellings = self._spellings[each]
        folded = Counter(form.lower() for form in sorted(spellings.elements())).most_common(1)[0][0]
        forms = (form for form in spellings if form.lower() == folded)
        return max(forms, key=lambda form: (spellings[form] * (4 if form.islower() else 1), form))

    def _weight(self, each: str) -> float:
        is_name = any(stem in self._people and self.spelling(stem).istitle() for stem in each.split())
        return (NAME_WEIGHT if is_name else 1) * (
            1 + SUBJECT_BONUS * self._in_subjects[each] / self._spellings[each].total()
        )

    def _terms(self, subject: str, lines: list[str]) -> set[str]:
        in_subject = self._spelt(subject)
        self._in_subjects.update(in_subject.keys())
        found = in_subject | self._spelt(" | ".join(lines))
        for each, spelt in found.items():
            self._spellings[each][spelt] += 1
        return set(found)

    def _spelt(self, text: str) -> dict[str, str]:
        found: dict[str, str] = {}
        last_stem = last_word = ""
        for word in _PIECES.findall(text):
            if stem := self._stem(word):
                found[stem] = word
                if last_stem and last_stem != stem:
                    found[f"{last_stem} {stem}"] = f"{last_word} {word}"
            last_stem, last_word = stem, word
        return found


def _stem(word: str) -> str:
    """Empty for a word that would tell a reader nothing."""
    lower = word.lower()
    short = len(word) < 3 and word.isascii()
    return "" if not word or short or lower in _UNSAID else term(lower, "english")


def _prose(text: str) -> Iterable[str]:
    """Its lines, but for quoted headers, signatures and disclaimers."""
    if len(text) >= OPENING:
        text = text[:OPENING].rpartition(" ")[0]
    for paragraph in _PARAGRAPHS.split(text):
        lines = [line.strip(_QUOTING) for line in paragraph.splitlines()]
        whole = " ".join(lines).lower()
        is_signature = len(whole) < SIGNATURE_LINE * len(lines) and _TELEPHONE.search(whole)
        if is_signature or _DISCLAIMER.search(whole):
            continue
        in_header = False
        for line in lines:
            # A list of recipients runs on over further lines.
            in_header = bool(_HEADER.search(line)) or (in_header and ("@" in line or ";" in line))
            if line and not in_header:
                yield line
