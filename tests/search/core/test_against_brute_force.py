"""Random nested queries over random documents. Each is written out, parsed again, and answered both ways."""

import random

from pyroaring import BitMap

from apps.search.core.evaluation import Evaluation
from apps.search.core.index import Index, PartialIndex
from apps.search.core.nodes import ANY_WORD, And, Choice, Match, Near, Not, Or, Phrase, Word, Words
from apps.search.core.parsing import FieldMeaning, parse
from apps.search.core.segments import FIGURES, Entry, SegmentBuilder
from tests.search.brute_force import matches

WORDS = "gas gases gasket cap caps capping cup and not die dying 15 1415 会 社 elan".split()  # noqa: SIM905
WRITTEN = {"gas": "GAS", "elan": "Élan", "cap": "Cap"}
PATTERNS = {
    Match.WILDCARD: ["gas*", "ca*", "*s", "c?p", "*a*e*", "==15", "?", "zz*", "*ap?", "*ase*", "*zz"],
    Match.STEM: ["cap", "died", "gases"],
    Match.FUZZY: ["c%ap", "%gas", "cop%", "ga%%ses", "gases%", "%%cupping", "%dyng"],
    Match.REGEX: ["ca(p|ps)", "[0-9]+", "[^g]+", "x*"],
}
FIELDS = ["text", "subject", "from", "to", "colour"]


def random_span(chance, depth, *, in_phrase=False):
    kind = chance.random() if depth else 0
    if kind < 0.3:
        match = chance.choice([Match.EXACT] * 6 + list(PATTERNS))
        return Word(chance.choice(PATTERNS.get(match, WORDS)), match)
    if kind < 0.5:
        parts = [random_span(chance, chance.randrange(depth), in_phrase=True) for _ in range(chance.randint(2, 3))]
        return Phrase((parts[0], *[ANY_WORD] * chance.choice([0, 0, 0, 1, 2]), *parts[1:]))
    sides = [random_span(chance, depth - 1, in_phrase=in_phrase) for _ in range(2)]
    if kind < 0.7 or in_phrase:
        return Choice(tuple(sides))
    return Near(*sides, chance.choice([1, 1, 2, 3, 5, 12, 40]), chance.random() < 0.3, chance.random() < 0.15)


def random_query(chance, depth):
    kind = chance.random() if depth else 0
    if kind < 0.55:
        return Words(random_span(chance, 3), chance.choice(["", "", "", "participant", *FIELDS]))
    if kind < 0.7:
        return Not(random_query(chance, depth - 1))
    return chance.choice([And, Or])(tuple(random_query(chance, depth - 1) for _ in range(2)))


def random_index(chance):
    """Three segments, of which the later ones replace some documents of the earlier."""
    documents, segments = {}, []
    for numbers in (range(8), range(6, 12), [0, 12]):
        builder = SegmentBuilder()
        for number in numbers:
            lengths = {field: chance.choice([0, 1, 3, 7, 8, 24 if field == "text" else 0]) for field in FIELDS}
            documents[number] = {field: chance.choices(WORDS, k=length) for field, length in lengths.items()}
            zones = [
                (field, "".join(WRITTEN.get(word, word) + chance.choice([" ", ", ", "\n", "—"]) for word in words))
                for field, words in documents[number].items()
            ]
            builder.add(Entry(number, zones, figures=[number] * len(FIGURES)))
        segments.append(builder.finish())
    return documents, Index(segments)


def test_the_engine_agrees_with_brute_force_on_2000_queries(monkeypatch):
    chance, telling = random.Random(0), 0
    for turn in range(50):
        monkeypatch.setattr("apps.search.core.index.WORTH_THREADS", -1 if turn % 2 else 60)
        documents, index = random_index(chance)
        for _ in range(40):
            query = random_query(chance, 3)
            expected = {number for number, document in documents.items() if matches(query, document)}
            read = parse(str(query), lambda name: FieldMeaning(name, True))
            assert set(Evaluation(index, None).documents(read)) == expected, str(query)
            telling += 0 < len(expected) < len(documents)
    assert telling > 1000


def test_a_large_segment_is_built_as_a_small_one_is(monkeypatch):
    small = random_index(random.Random(1))[1]
    monkeypatch.setattr("apps.search.core.segments.BYTES_AT_ONCE", 150)
    for one, other in zip(small.segments, random_index(random.Random(1))[1].segments, strict=True):
        assert {name: array.tolist() for name, array in one.arrays.items()} == {
            name: array.tolist() for name, array in other.arrays.items()
        }


def test_rare_and_common_words_are_counted_alike_whatever_is_remembered(monkeypatch):
    monkeypatch.setattr("apps.search.core.index.MOST_HITS", 150)
    chance, texts, segments = random.Random(2), {}, []
    for numbers in (range(120), range(100, 200)):
        builder = SegmentBuilder()
        for number in numbers:
            texts[number] = chance.choices(["rare", "gas", "cap"], [1, 30, 30], k=4)
            zones = [("text", " ".join(texts[number])), ("subject", "rare" * (number % 40 == 0))]
            builder.add(Entry(number, zones, figures=[number] * len(FIGURES)))
        segments.append(builder.finish())
    whole = Index(segments)
    for index, among in [(whole, range(200)), (PartialIndex(whole, BitMap(range(90, 150))), range(90, 150))]:
        for word in ["rare", "gas", "rare", "cap", "gas", "rare"]:
            counted = dict(zip(*index.count(Word(word), frozenset(["text"])), strict=True))
            assert counted == {number: texts[number].count(word) for number in among if word in texts[number]}
    assert sum(len(numbers) for numbers, _ in whole._remembered.values()) <= 150
