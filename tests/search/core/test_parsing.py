import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.search.core.nodes import QueryError
from apps.search.core.parsing import FieldMeaning, parse
from apps.search.core.words import composed, located, spaced
from tests.search.hits import hits_in


def fields(name):
    if name.lower() not in ("from", "subject", "date", "doc type"):
        raise LookupError(f"There is no field named {name}.")
    return FieldMeaning(name.lower(), name.lower() in ("from", "subject"))


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("price cap", '"price cap"'),
        ("a or b And c", "(a OR (b AND c))"),
        ("a AND NOT b but not c NOT d", "(a AND NOT b AND NOT c AND NOT d)"),
        ("all but one", '"all but one"'),
        ("“Smith & Wesson” OR „and“", '("smith wesson" OR "and")'),
        ("price cap w/5 (gas OR natural gas)", '("price cap" w/5 (gas OR "natural gas"))'),
        ("a /5 b PRE/ 3 c", "((a w/5 b) pre/3 c)"),
        ("a WITHIN 5 b fby 0 c", "((a w/6 b) pre/1 c)"),
        ("a not w/5 b", "(a NOT w/5 b)"),
        ("a within 5 words of b", "(a w/6 b)"),
        ("gas \u200bOR\u200e oil", "(gas OR oil)"),
        ("pric!-fix!! OR 'cap!' OR rat＊", '("pric* fix*" OR cap* OR rat*)'),
        ("Smith & Wesson OR Acme, Inc. OR near miss", '("smith wesson" OR "acme inc" OR "near miss")'),
        ("'price cap' OR [draft] OR '90s", '("price cap" OR draft OR 90s)'),
        ('"gas and/or oil" OR tel +1 713 OR 50 % off', '("gas and or oil" OR "tel 1 713" OR "50 off")'),
        ("/(?i)e-?mail[a-z]{1,2}\\pL/", "/(?i)e-?mail[a-z]{1,2}\\pL/"),
        ("within reach", '"within reach"'),
        ("(gas OR oil) price!", "((gas OR oil) price*)"),
        ("b&w OR r.j. reynolds OR s. 1415", '("b w" OR "r j reynolds" OR "s 1415")'),
        ("Ken.Lay@enron.com OR *@example.com", '("ken lay enron com" OR "example com")'),
        ("Müller OR STRAẞE OR 株式会社", '(muller OR strasse OR "株 式 会 社")'),
        ("apply~ OR smi%th OR 50% OR wom?n", "(apply~ OR smi%th OR 50 OR wom?n)"),
        ('/a(b|c)+/ OR "##x\\d"', "(/a(b|c)+/ OR /x\\d/)"),
        ("and/or 1/2 10:30 http://a.b", '"and or 1 2 10 30 http a b"'),
        ("gas From: ken subject:(a w/2 b OR c)", "(gas AND from:ken AND (subject:(a w/2 b) OR subject:c))"),
        ('date:[2001 TO 2002] "Doc Type":(Board minutes OR "a \\"b")', None),
        ("date:>=2001-05 NOT from:*", "(date:>=2001-05 AND NOT from:*)"),
    ],
)
def test_a_query_is_read_as_lawyers_mean_it(typed, read):
    read = read or '(date:"[2001 TO 2002]" AND ("doc type":"Board minutes" OR "doc type":"a \\"b"))'
    assert str(parse(typed, fields)) == read
    assert str(parse(read, fields)) == read


@pytest.mark.parametrize(
    ("typed", "pointed_at", "cause"),
    [
        ("a AND (b OR (c)", "(", "never closed"),
        ("a) OR b", ")", "closes nothing"),
        ('a OR "b c', '"', "never closed"),
        ("gas AND", "AND", "must follow"),
        ("gas OR AND oil", "OR", "must follow"),
        ("w/5 gas", "w/5", "come before"),
        ("gas w/0 oil", "w/0", "from 1"),
        ("gas w/five oil", "w/five", "w/5"),
        ("gas /s oil", "/s", "sentence"),
        ("gas -oil", "-oil", "NOT"),
        ('"gas oil"~5', "~5", "w/5"),
        ("price +5 cap", "+5", "w/5"),
        ("price n/5 cap", "n/5", "w/5"),
        ("price NEAR cap", "NEAR", "w/5"),
        ("manipulat!/5 price", "!/5", "w/5"),
        ("price within five words of cap", "within five words of", "w/5"),
        ("gas and/or oil", "and/or", "Write OR"),
        ("price /5cap", "/5cap", "w/5"),
        ('"gas w/5 price"', "w/5", "inside quotes"),
        ("gas\noil\npower", "gas\noil\npower", "lines of a list"),
        ("gas|oil", "|", "AND or OR"),
        ("pric! & cap", "&", "AND or OR"),
        ("gas % oil", "%", "NOT"),
        ('gas -"price cap"', "-", "NOT"),
        ('"price cap", "gas"', ",", "with OR"),
        ('"price cap" "natural gas"', '"natural gas"', "between two phrases"),
        ('"price cap"*', "*", "inside the quotes"),
        ("[gas OR oil] AND price", "[", "makes a group"),
        ("‘terms and conditions’", "‘", "double quotes"),
        ("gas AND date >= 2001", "date >", "colon"),
        ("subject contains gas", "subject contains ", "colon"),
        ("##a(b)", "##a(b)", "in quotes"),
        (r'"##\d{3}-\d{2}-\d{4}"', None, "No word has “-”"),
        ("/café/", "/café/", "No word has “é”"),
        ("(a AND b) w/5 c", "a AND b", "joined by OR"),
        ("(a w/5 b) c", "(a w/5 b) c", "part of a phrase"),
        ("from:ken lay", "lay", "one word"),
        ("colour:red", "colour:", "no field"),
        ("gas AND $", "$", "Punctuation"),
        ("/a(/", "/a(/", "regular expression"),
        ("(" * 60 + "a" + ")" * 60, None, "50 deep"),
        ("NOT " * 5000 + "a", None, "50 deep"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_mistake_is_pointed_at(typed, pointed_at, cause):
    with pytest.raises(QueryError, match=cause) as raised:
        parse(typed, fields)
    assert pointed_at in (None, typed[raised.value.start : raised.value.end])


PIECES = st.sampled_from([*'ab ()"“*?!~%/:[]\\#-=&é会\0', " AND ", " or ", " NOT ", " w/2 ", "from:", "date:", " but "])


@given(st.lists(PIECES, max_size=12).map("".join))
def test_anything_typed_is_read_or_pointed_at(typed):
    try:
        assert str(parse(typed, fields))
    except QueryError as error:
        assert 0 <= error.start <= len(typed)


@given(st.text())
def test_each_word_is_located_in_its_text(text):
    text = composed(text)
    assert [spaced(text[start:end]).strip() for start, end in located(text)] == spaced(text).split()


def test_hits_are_those_that_the_proximity_allows():
    text = "R.J. Reynolds™ capped the price. Much later, far from that, the price rose."
    span = parse("(r j reynolds w/1 cap~) w/3 price", fields).span
    assert [text[start:end] for start, end in hits_in(text, [span])] == ["R.J. Reynolds", "capped", "price"]
