from hypothesis import given
from hypothesis import strategies as st
from pyroaring import BitMap

from apps.search.core.index import Index
from apps.search.core.overlaps import Overlaps
from apps.search.core.rule_bases import Tally
from apps.search.core.segments import FIGURES, Entry, SegmentBuilder
from apps.search.core.suggesting import cover
from apps.search.core.vocabulary import words_starting

SIZE = 12
some_documents = st.sets(st.integers(0, SIZE - 1))


def segment(entries):
    builder = SegmentBuilder()
    for entry in entries:
        builder.add(entry)
    return builder.finish()


@given(some_documents, st.lists(some_documents, max_size=5))
def test_overlaps_are_what_dropping_each_term_would_lose(heads, terms):
    head_of = [max(head for head in heads | {0} if head <= number) for number in range(SIZE)]
    overlaps = Overlaps(Index([segment(Entry(n, figures=[head] * len(FIGURES)) for n, head in enumerate(head_of))]))

    def families(hits):
        return {number for number in range(SIZE) if head_of[number] in {head_of[hit] for hit in hits}}

    assert [overlaps.add(n, BitMap(hits)) for n, hits in enumerate(terms)] == [len(families(hits)) for hits in terms]
    pairs = [(hits, set().union(*terms[:n], *terms[n + 1 :])) for n, hits in enumerate(terms)]
    unique, whole = [own - rest for own, rest in pairs], [families(own) - families(rest) for own, rest in pairs]
    assert overlaps.unique(len(terms)) == list(map(len, unique))
    assert overlaps.unique_with_families(len(terms)) == list(map(len, whole))
    assert set(overlaps.hit_once()) == set().union(*unique)
    assert set(overlaps.in_families_hit_once()) == set().union(*whole)


@given(
    some_documents,
    st.lists(st.tuples(some_documents, st.integers(-9, 9).filter(bool)), max_size=5),
    st.none() | st.integers(-9, 9),
)
def test_rules_class_as_one_would_by_hand_and_rank_the_relevant_first(scope, rules, tenths):
    tally = Tally(SIZE, BitMap(scope), rules=len(rules), threshold=None if tenths is None else tenths / 10)
    for hits, weight in rules:
        tally.add(BitMap(hits & scope), weight / 10)
    weights = {number: [weight for hits, weight in rules if number in hits] for number in scope}
    relevant = {n for n, own in weights.items() if (sum(own[:1]) > 0 if tenths is None else sum(own) >= tenths)}
    assert set(tally.relevant()) == relevant
    scores = tally.scores()
    assert all(scores[yes] > scores[no] for yes in relevant for no in scope - relevant)
    assert {number for number in range(SIZE) if scores[number] > float("-inf")} == scope


def test_a_cover_prefers_the_terms_that_add_least():
    texts = [f"the price cap of gas {own}" for own in ("red", "green", "blue")] + ["gas raptor", "raptor hedge"]
    texts += ["gas price", "cap and gas"] * 30

    def search(term):
        return BitMap(n for n, text in enumerate(texts) if f" {term.strip(chr(34))} " in f" {text} ")

    zones = [(number, [text]) for number, text in enumerate(texts)]
    missed, others = BitMap(range(5)), BitMap(range(5, len(texts)))
    found = cover(missed, others, missed_texts=zones[:5], other_texts=zones[5:], search=search)
    assert [(term, list(hits)) for term, hits in found] == [('"price cap"', [0, 1, 2]), ("raptor", [3, 4])]


def test_the_vocabulary_is_browsed_across_segments():
    index = Index([segment([Entry(n, [("text", text)])]) for n, text in enumerate(["cap cat cow", "bat cab cap caps"])])
    assert words_starting(index, "ca", most=3) == ["cab", "cap", "caps"]
    assert words_starting(index, "ca", after="cap", most=3) == ["caps", "cat"]
