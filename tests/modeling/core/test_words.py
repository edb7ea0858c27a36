import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.modeling.core import words
from apps.modeling.core.counting import people
from apps.modeling.core.preparation import DEFAULT
from apps.modeling.core.text.tokeniser import Tokeniser

text_terms = Tokeniser(DEFAULT).terms


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Pipelines, PRICING!", "pipeline priced"),
        ("Café RÉSUMÉ", "cafe resume"),
        ("Straße", "STRASSE"),
        ("ΟΔΌΣ Договор", "οδος договор"),
        ("ﬁnal ＧＡＳ", "final gas"),
        ("con\u00adtract", "contract"),
        ("gas\u00a0deal—“signed”\u200btoday", "gas deal signed today"),
        ("ｶﾞｽ", "ガス"),
    ],
)
def test_spellings_of_the_same_words_give_the_same_terms(one, other):
    assert text_terms(one) == text_terms(other) != []


def test_scripts_without_spaces_give_pairs_of_characters():
    assert text_terms("天然气合同。PDF版") == ["天然", "然气", "气合", "合同", "pdf", "版"]


def test_vowel_signs_do_not_cut_a_word():
    assert text_terms("हिन्दी अनुबंध") == ["हिन्दी", "अनुबंध"]


def test_encoded_data_is_not_a_word():
    assert text_terms("gas " + "QUJD" * 19) == ["gas"]


def test_a_lone_surrogate_separates_words():
    assert text_terms("gas\ud800oil") == ["gas", "oil"]


@given(st.text(), st.text())
def test_a_space_always_separates(one, other):
    assert text_terms(f"{one} {other}") == text_terms(one) + text_terms(other)


@given(st.text(st.characters(min_codepoint=32, max_codepoint=0x4FF, categories=["L", "Zs"]), max_size=12))
def test_composed_and_decomposed_letters_agree(text):
    assert text_terms(unicodedata.normalize("NFD", text)) == text_terms(unicodedata.normalize("NFC", text))


@given(st.text("abé合 .", max_size=60), st.integers(1, 9))
def test_cutting_a_long_text_into_pieces_cuts_no_word(text, piece):
    whole = text_terms(text)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(words, "PIECE", piece)
        assert text_terms(text) == whole


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("Ann Lee <Ann@Acme.com>, bob@brill.org", ["ann@acme.com", "bob@brill.org"]),
        ("\"Lee, Ann\" <ann@acme.com>; 'bob@brill.org'", ["ann@acme.com", "bob@brill.org"]),
        ("Lee, Ann; Bob [mailto:bob@brill.org]", ["lee ann", "bob@brill.org"]),
        (" ; ", []),
    ],
)
def test_people_are_found_in_headers(header, expected):
    assert people(header) == expected
