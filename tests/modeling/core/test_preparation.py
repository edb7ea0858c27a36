import math
from collections import Counter
from datetime import UTC, date, datetime

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from apps.modeling.core import counting, writer
from apps.modeling.core.counting import METADATA, WORDS, Source
from apps.modeling.core.explain import driving_words
from apps.modeling.core.preparation import CHOICES, DEFAULT, EXAMPLES, BadPreparation, Preparation
from apps.modeling.core.ranker import Model, Settings, fit, score
from apps.modeling.core.store import open_features
from apps.modeling.core.text.boilerplate import learn
from apps.modeling.core.text.tokeniser import Tokeniser
from apps.modeling.core.words import spaced, term, words
from apps.modeling.core.writer import FeatureWriter

DISCLAIMER = "This message is confidential. If you are not its intended\nrecipient, delete it."
PIECES = [
    "The",
    "leaks",
    "US",
    "Häuser",
    "İ",
    "ß",
    "東京都",
    "ｶﾞｽ",
    "$5",
    "May 3, 2001",
    "7",
    "\ufdd0",
    "x" * 45,
    "\u0301",
]
texts = st.lists(st.sampled_from([*PIECES, " ", " ", ". ", "\n\n", DISCLAIMER]) | st.text(max_size=4)).map("".join)
sentences = st.lists(st.text("abcdeé", min_size=1, max_size=6), min_size=1, max_size=6).map(" ".join)
preparations = st.builds(
    Preparation,
    own_stop_words=st.lists(st.sampled_from(["leaks", "HÄUSER", "!"])),
    **dict.fromkeys(("keep_case", "money", "dates", "numbers"), st.booleans()),
    **{name: st.sampled_from(CHOICES[name]) for name in ("stemming", "stop_words", "word_ngrams", "character_ngrams")},
)
few = settings(max_examples=40)


def terms(text, **options):
    return Tokeniser(Preparation(**options)).terms(text)


def built(folder, sources, passages=(), **options):
    made = FeatureWriter(folder, preparation=Preparation(**options), passages=passages)
    made.append([Source(each) if isinstance(each, str) else each for each in sources])
    made.publish()
    return open_features(folder)


def weights(features, number, block=WORDS):
    columns, counts = features.block(number, block)
    values = features.tf[counts] * features.idf[columns] * features.scales[features.rows[number] * 2 + block]
    return dict(zip(map(features.vocabulary.term, columns), values.tolist(), strict=True))


@few
@given(texts)
def test_the_defaults_give_english_stems_and_nothing_else(text):
    assert terms(text) == [stem for chunk in spaced(text).split() for stem in map(term, words(chunk)) if stem]


@settings(max_examples=80)
@given(preparations, st.lists(texts, min_size=1, max_size=2), st.sampled_from([0, 10**6]))
def test_what_is_counted_is_what_the_tokeniser_says(preparation, batch, few_characters):
    names, tokeniser = [], Tokeniser(preparation, [DISCLAIMER])

    def place(new):
        names.extend(new)
        return np.arange(len(names) - len(new), len(names))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(counting, "FEW_CHARACTERS", few_characters)
        lengths, columns, counts = counting.TermCounter(place, tokeniser).count([Source(text) for text in batch])
    ends = np.r_[0, lengths.cumsum()]
    for number, text in enumerate(batch):
        span = slice(ends[2 * number], ends[2 * number + 1])
        counted = {names[column]: count for column, count in zip(columns[span], counts[span], strict=True)}
        assert counted == Counter(tokeniser.terms(Source(text).content))


@few
@given(preparations, sentences, sentences, st.sampled_from([". ", "?\n", '!" ', "\n\n", "\r\n> \r\n", "。"]))
def test_no_term_crosses_the_end_of_a_sentence(preparation, first, second, end):
    of = Tokeniser(preparation).terms
    assert Counter(of(first + end + second)) == Counter(of(first) + of(second))


@few
@given(sentences, st.sampled_from([2, 3]))
def test_a_sentence_has_every_phrase_up_to_the_size(sentence, size):
    stems = terms(sentence)
    phrases = [" ".join(stems[at : at + n]) for n in range(1, size + 1) for at in range(len(stems) - n + 1)]
    assert terms(sentence.replace(" ", "\n", 1), word_ngrams=size) == phrases


@few
@given(sentences, st.sampled_from(CHOICES["stemming"]))
def test_case_counts_only_if_it_is_kept(sentence, stemming):
    lower = terms(sentence, stemming=stemming)
    assert terms(sentence.upper(), stemming=stemming) == lower
    kept = terms(sentence.title(), stemming=stemming, keep_case=True)
    assert [term.lower() for term in kept] == lower
    assert not set(kept) & set(lower)


@few
@given(sentences, st.data())
def test_a_stop_word_is_as_if_never_written(sentence, data):
    stopped = data.draw(st.sampled_from(sentence.split()))
    rest = " ".join(word for word in sentence.split() if word.replace("é", "e") != stopped.replace("é", "e"))
    options = {"word_ngrams": 2, "character_ngrams": 3}
    assert terms(sentence, own_stop_words=[stopped.upper()], **options) == terms(rest, **options)


@few
@given(st.text("abcdefg", min_size=3, max_size=20), st.sampled_from([3, 4, 5]), st.data())
def test_a_misread_letter_spoils_only_the_character_ngrams_that_hold_it(word, size, data):
    at = data.draw(st.integers(0, len(word) - 1))
    right, misread = (terms(each, character_ngrams=size)[1:] for each in (word, f"{word[:at]}1{word[at + 1 :]}"))
    assert len(right) == len(word) + 3 - size
    assert 0 < sum(a != b for a, b in zip(right, misread, strict=True)) <= size


@few
@given(
    st.integers(0, 10**9),
    st.sampled_from(["${:,}", "${:,}.50", "€ {}", "{} EUR", "USD {} million", "£{}m", "{} dollars", "US${}"]),
    st.dates(date(1950, 1, 1), date(2050, 1, 1)),
    st.sampled_from(["%Y-%m-%d", "%m/%d/%y", "%d.%m.%Y", "%B %d, %Y", "%d %b %Y", "%d-%b-%y", "%B %Y", "%Y年%m月%d日"]),
)
def test_any_amount_date_or_number_is_one_token(amount, money, day, spelling):
    text = f"paid {money.format(amount)} on {day.strftime(spelling)} for {amount:,} of A1, \ufdd0 you may"
    found = terms(text, money=True, dates=True, numbers=True)
    assert found == ["paid", "<money>", "on", "<date>", "for", "<number>", "of", "a1", "you", "may"]


def test_stems_and_stop_words_follow_the_language():
    assert terms("Die Häuser und das Haus", stemming="german", stop_words="german") == ["haus", "haus"]
    assert len(set(terms("continué continuées continuer", stemming="french"))) == 1
    assert terms("Leaking café", stemming="none") == ["leaking", "cafe"]
    assert terms("東京都", character_ngrams=3) == ["東京", "京都", "~_東京", "~東京都", "~京都_"]


def test_boilerplate_is_what_repeats_under_different_subjects():
    news = "The pipeline leaked again last night near the river."
    mail = [(f"Topic {n}", f"Note {n}\n\n{DISCLAIMER}") for n in range(5)]
    mail += [("RE: " * n + "Fw: Leak", f"See {n}\n\n{news}") for n in range(9)]
    [passage] = learn(mail)
    assert passage == (DISCLAIMER.replace("\n", " "), 5)
    quoted = "Yes\n*****\n> this message is\n> confidential. If you are not its intended recipient, delete it.\n>\n> No"
    assert Tokeniser(Preparation(word_ngrams=2), [passage.text]).terms(quoted) == ["yes", "no"]


def test_bm25_is_the_formula_even_for_documents_added_later(folder):
    documents = ["gas gas oil", "gas " + "coal " * 200, "oil", *["tin"] * 20]
    features = built(folder, documents, weighting="bm25")
    features, mean = built(folder, ["gas " * 7]), sum(len(each.split()) for each in documents) / 23

    def bm25(count, length, holders):
        saturation = count * 2.2 / (count + 1.2 * (0.25 + 0.75 * length / mean))
        return math.log(1 + (23 - holders + 0.5) / (holders + 0.5)) * saturation

    expected = np.array([bm25(2, 3, 2), bm25(1, 201, 2), bm25(7, 7, 2)])
    found = np.array([weights(features, number)["gas"] for number in (0, 1, 23)])
    assert found * features.manifest.mean_norms[WORDS] == pytest.approx(expected, rel=1e-3)
    [gas], _ = features.row_of("gas")
    model = Model(features.lineage, np.array([gas], np.uint32), features.idf[[gas]], 0.0)
    assert score(features, model)[[0, 1, 23]] == pytest.approx(found)


@pytest.mark.parametrize(("weighting", "ratio"), [("binary", 1), ("tf", 3)])
def test_binary_and_tf_ignore_rarity(folder, weighting, ratio):
    found = weights(built(folder, ["gas gas gas oil", "gas"], weighting=weighting), 0)
    assert (found["gas"] / found["oil"], math.hypot(*found.values())) == pytest.approx((ratio, 1))


@pytest.mark.parametrize(
    ("option", "term"),
    [("subject", "subject:leak"), ("people", "person:a@b"), ("domains", "domain:b"), ("month", "month:2001-5")],
)
def test_each_kind_of_metadata_has_its_switch(folder, option, term):
    source = Source("gas", "Leaks", "a@b", date=datetime(2001, 5, 1, tzinfo=UTC), kind="email")
    found = weights(built(folder, [source], file_type=True, **{option: False}), 0, METADATA)
    assert set(found) == {"subject:leak", "person:a@b", "domain:b", "month:2001-5", "type:email"} - {term}


def test_a_term_keeps_its_column_however_often_the_writer_forgets(folder, monkeypatch):
    monkeypatch.setattr(writer, "MOST_REMEMBERED", 0)
    made = FeatureWriter(folder, preparation=Preparation(word_ngrams=2))
    for n in range(12):
        made.append([Source(f"w{n} w{n // 2} w0")])
    vocabulary = made.weighed().vocabulary
    assert len(set(map(vocabulary.term, range(len(vocabulary))))) == len(vocabulary) > 12


@pytest.mark.parametrize("example", [*EXAMPLES[:14], "stemming=german"])
def test_ranking_words_are_highlighted_under_every_option(folder, example):
    options = DEFAULT.assigned([example]).options()
    documents = ["The Pipelines leaked. Lunch at noon.", *[f"The lunch at noon {n}" for n in range(9)]]
    features = built(folder, documents, **options)
    model = fit(features, "Pipelines leaked", np.array([1]), np.array([False]), settings=Settings(), seed=0)
    assert score(features, model).argmax() == 0
    assert driving_words(features, model, 0, documents[0]) == ["leaked", "pipelines"]


@pytest.mark.parametrize(
    ("options", "term", "highlighted"),
    [
        ({"money": True}, "<money>", ["$5 million"]),
        ({"word_ngrams": 2}, "side letter", ["letters", "side"]),
        ({"character_ngrams": 4}, "~ette", ["letters"]),
        ({"stemming": "german"}, "haus", ["häuser"]),
        ({"boilerplate": True}, "delet", ["deleted"]),
    ],
)
def test_a_term_is_traced_to_its_words(folder, options, term, highlighted):
    text = f"Side letters deleted $5 million for Häuser.\n\n{DISCLAIMER}"
    features = built(folder, [text], passages=[DISCLAIMER], **options)
    column = list(map(features.vocabulary.term, range(len(features.vocabulary)))).index(term)
    model = Model(features.lineage, np.array([column], np.uint32), np.ones(1, np.float32), 0.0)
    assert driving_words(features, model, 0, text) == highlighted


def test_the_examples_cover_the_options_and_survive_json():
    changed = [DEFAULT.assigned([example]) for example in EXAMPLES]
    assert all(Preparation.of(each.options()) == each != DEFAULT for each in changed)
    covered = {name for each in changed for name in each.changes_from(DEFAULT)}
    assert set(DEFAULT.options()) - covered == {"spared", "latent_dimensions"}


@pytest.mark.parametrize(
    ("assignment", "message"),
    [
        ("stemming", "NAME=VALUE"),
        ("stem=none", "no option 'stem'"),
        ("stemming=klingon", "one of none"),
        ("word_ngrams=9", "one of 1, 2, 3"),
        ("money=perhaps", "yes or no"),
        ("selection=-1", "whole number"),
    ],
)
def test_a_bad_option_is_refused_by_name(assignment, message):
    with pytest.raises(BadPreparation, match=message):
        DEFAULT.assigned([assignment])
