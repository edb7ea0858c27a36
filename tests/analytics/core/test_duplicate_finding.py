import random
from tempfile import TemporaryFile

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from apps.analytics.core import differences, duplicates, minhash
from apps.analytics.core.differences import difference
from apps.analytics.core.minhash import NEAR, wording_of

WORDS = [f"w{n}" for n in range(400)]


def jaccard(one, other):
    ours, theirs = ({*zip(w, w[1:], w[2:], strict=False)} for w in (one.split(), other.split()))
    return len(ours & theirs) / len(ours | theirs)


def reader(texts):
    return lambda numbers: [(n, wording_of("", texts[n]).words) for n in numbers]


def built(texts, before=None, changed=()):
    fresh = [*changed, *range(len(before["first"]) if before else 0, len(texts))]
    with TemporaryFile() as scratch:
        shelf = duplicates.Shelf(scratch, len(texts), reader(texts))
        return duplicates.updated(before, len(texts), changed, ((n, wording_of("", texts[n])) for n in fresh), shelf)


def drafts(chance, count):
    """Each is a few edits from one of three letters."""
    texts = []
    for _ in range(count):
        words = WORDS[(start := 100 * chance.randrange(3)) : start + 80]
        for _ in range(chance.randrange(5)):
            words[chance.randrange(80)] = f"x{chance.randrange(1000)}"
        texts.append(" ".join(words))
    return texts


@settings(max_examples=40)
@given(st.lists(st.lists(st.sampled_from(["a", "b", "ab", "é"]), min_size=10, max_size=30), min_size=2, max_size=2))
def test_likeness_is_the_jaccard_index(pair):
    one, other = map(" ".join, pair)
    shingles = minhash.shingles_of([one.encode(), other.encode()])
    assert minhash.likeness(*map(minhash.as_set, shingles)) == jaccard(one, other)


def test_the_same_words_whatever_their_dress_but_a_few_words_need_the_same_subject():
    text = " ".join(WORDS[:12])
    assert wording_of("a", text).digest == wording_of("b", "> " + text.upper().replace(" ", ",\n> ")).digest
    assert wording_of("Merger", "See attached").digest != wording_of("Lunch", "See attached").digest
    assert wording_of("Merger", "See attached").digest == wording_of("merger", "see attached.").digest
    assert wording_of("Merger", " -- ").digest == 0


@settings(max_examples=12)
@given(st.integers(0, 10**6))
def test_after_loads_and_revisions_the_results_are_those_of_exact_jaccard(seed):
    chance = random.Random(seed)
    texts = drafts(chance, 12)
    arrays = built(texts)
    for _ in range(2):
        changed = sorted(chance.sample(range(len(texts)), 3))
        for number, text in zip(changed, [*drafts(chance, 2), ""], strict=True):
            texts[number] = text
        texts += drafts(chance, 3)
        arrays = built(texts, arrays, changed)
    for number, text in enumerate(texts):
        first, partner, principal = (arrays[name][number] for name in ("first", "partner", "principal"))
        if not text:
            assert (first, partner, principal) == (-1, -1, -1)
            continue
        true = {texts.index(t): alike for t in set(texts) - {text} if (alike := jaccard(text, t)) >= NEAR}
        assert duplicates.near_texts(arrays, wording_of("", text), reader(texts)) == (true, False)
        assert first == texts.index(text)
        assert partner in true if true else partner == -1
        assert principal in (first, *true)
        assert arrays["principal"][principal] == principal


def test_a_chain_of_drafts_is_not_one_group():
    texts = [" ".join(WORDS[start : start + 100]) for start in range(0, 200, 5)]
    arrays = built(texts)
    assert (arrays["partner"] >= 0).all()
    assert min(jaccard(text, texts[head]) for text, head in zip(texts, arrays["principal"], strict=True)) >= NEAR
    assert len(set(arrays["principal"])) == 14


@pytest.mark.parametrize(("blanks", "groups"), [(0, 1), (1, 1), (4, 600)])
def test_a_form_letter_takes_a_bounded_number_of_comparisons_a_copy(blanks, groups, monkeypatch):
    texts = [
        " ".join(f"n{n}" if at % 20 == 9 and at < 20 * blanks else WORDS[at] for at in range(100)) for n in range(600)
    ]
    proposed, compared, agreement, likeness = [], [], minhash.agreement, minhash.likeness
    monkeypatch.setattr(minhash, "agreement", lambda a, b: proposed.append(len(a)) or agreement(a, b))
    monkeypatch.setattr(minhash, "likeness", lambda a, b: compared.append(1) or likeness(a, b))
    assert len(np.unique(built(texts)["principal"])) == groups
    assert sum(proposed) < 60 * len(texts)
    assert len(compared) <= (1 if groups == 1 else 12) * len(texts)


PROSE = st.lists(
    st.sampled_from(["a ", "b ", "c\n", "<i>", "漢", " ", "the same run of words " * 12]), max_size=25
).map("".join)


@settings(max_examples=60)
@given(PROSE, PROSE)
def test_a_difference_holds_both_texts_and_leaves_only_what_they_share_unmarked(left, right):
    rows = difference(left, right).rows
    assert "".join(text for row in rows for text, _ in row.left) == left.lstrip()
    assert "".join(text for row in rows for text, _ in row.right) == right.lstrip()
    for row in rows:
        ours, theirs = (
            "".join("".join(t.split()) for t, differs in side if not differs) for side in (row.left, row.right)
        )
        assert ours == theirs


def test_a_difference_marks_the_changed_words_and_says_when_it_is_cut(monkeypatch):
    text = " ".join(WORDS)
    found = difference(text, text.replace("w200 ", "new\n"))
    assert [piece for row in found.rows for piece, differs in row.left + row.right if differs] == ["w200 ", "new\n"]
    assert (found.changes, found.whole, [row.folded for row in found.rows]) == (1, True, [True, False, True])
    monkeypatch.setattr(differences, "BEGINNING", 50)
    monkeypatch.setattr(differences, "EFFORT", 4000)
    assert difference(text, text + " more").whole
    assert not difference(text, " ".join(reversed(WORDS))).whole
