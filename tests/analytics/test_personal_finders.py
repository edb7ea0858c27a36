"""Every number here is made up."""

from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from apps.analytics.core.personal import find_personal_data

quick = settings(max_examples=30)
BEFORE = st.sampled_from(["", "See ", "İß 😀 (", "> ", "one\ttwo\t", "on 5/1/2001,\n"])
AFTER = st.sampled_from(["", ".", ", thanks", ")", "\nNext line", "\t7"])


def found(text):
    return [(kind, text[start:end]) for start, end, kind in find_personal_data(text)]


def digits(count):
    return st.integers(0, 10**count - 1).map(lambda number: f"{number:0{count}}")


def with_luhn(body, error=0):
    doubled = (int(digit) * (2 - place % 2) for place, digit in enumerate(reversed(body)))
    return f"{body}{(error - sum(value // 10 + value % 10 for value in doubled)) % 10}"


def grouped(number, joint):
    return joint.join(number[start : start + 4] for start in range(0, len(number), 4))


@quick
@given(
    st.sampled_from(["41", "55", "27", "65"]),
    digits(12),
    st.sampled_from(["", " ", "-", "\u00a0", "\n> "]),
    BEFORE,
    AFTER,
    st.integers(1, 9),
)
def test_a_card_is_found_however_it_is_grouped_but_not_with_a_wrong_digit(issuer, body, joint, before, after, error):
    good, bad = (grouped(with_luhn(f"{issuer}0{body}", each), joint) for each in (0, error))
    assert found(before + good + after) == [("card", good)]
    assert "card" not in dict(found(before + bad + after))


@quick
@given(
    st.sampled_from([("DE", "37040044", 10), ("GB", "NWBK", 14), ("NL", "ABNA", 10), ("NO", "8", 10)]),
    digits(14),
    st.sampled_from(["", " "]),
    BEFORE,
    st.integers(1, 96),
)
def test_an_iban_needs_its_check_digits(layout, body, joint, before, error):
    country, account = layout[0], layout[1] + body[: layout[2]]
    check = 98 - int("".join(str(int(each, 36)) for each in f"{account}{country}00")) % 97
    good, bad = (grouped(f"{country}{each:02}{account}", joint) for each in (check, (check + error) % 97))
    assert found(f"{before}{good} with thanks") == [("iban", good)]
    assert "iban" not in dict(found(f"{before}{bad} with thanks"))


@quick
@given(digits(6), st.sampled_from(["ABA# ", "routing number is ", "Routing/Transit No.: "]), AFTER, st.integers(1, 9))
def test_a_routing_number_needs_its_label_and_checksum(body, label, after, error):
    total = sum(int(digit) * weight for digit, weight in zip(f"02{body}", (3, 7, 1) * 3, strict=False))
    good, bad = (f"02{body}{(each - total) % 10}" for each in (0, error))
    assert found(label + good + after) == [("routing", good)]
    assert found(label + bad + after) == found(good + after) == []


@quick
@given(st.integers(100, 665), st.integers(10, 54), st.integers(1, 9998), st.sampled_from("-.–"), BEFORE, AFTER)
def test_a_social_security_number_needs_its_dashes_or_a_label(area, group, serial, joint, before, after):
    typed, bare = (f"{area}{each}{group}{each}{serial:04}" for each in (joint, ""))
    assert found(before + typed + after) == found(f"{before}SSN: {typed}{after}") == [("ssn", typed)]
    assert (found(f"{before}SS# {bare}{after}"), found(before + bare + after)) == ([("ssn", bare)], [])


@quick
@given(
    st.dates().filter(lambda day: day.year > 1900).map(lambda day: day.replace(year=1900 + day.year % 25 * 4)),
    st.sampled_from(["%m/%d/%Y", "%d.%m.%y", "%Y-%m-%d", "%B %d, %Y", "%d %b %Y", "%d-%b-%y"]),
    st.sampled_from(["DOB ", "Date of birth:\n", "was born on ", "birth date (mm/dd/yy): "]),
    AFTER,
)
def test_a_date_is_of_birth_only_if_it_is_called_so(day, form, label, after):
    assert found(f"{label}{day:{form}}{after}") == [("birth", f"{day:{form}}")]
    assert found(f"Signed {day:{form}}{after}") == []


@settings(max_examples=60)
@given(
    st.lists(
        st.sampled_from([*"0129-. \n\t,(+İ😀", "ssn", "dob", "acct", "iban", "713-555-0142", "321-54-9876", "de89"])
    ).map("".join)
)
def test_spans_are_in_order_apart_and_within_any_text(text):
    spans = find_personal_data(text)
    assert all(0 <= start < end <= len(text) and text[end - 1].isalnum() for start, end, _ in spans)
    assert all(one.end <= other.start for one, other in pairwise(spans))


@pytest.mark.parametrize(
    ("kind", "marked"),
    [
        *(
            ("phone", f"at «{each}», ext. 4")
            for each in ("(713) 555-0142", "713.555.0142", "713/555-0142", "1-800-555-0142")
        ),
        ("phone", "«+44 (0)20 7946 0958» 24 hours"),
        ("phone", "«011 44 20 7946 0958»"),
        ("phone", "«713-\n> 555-0142»"),
        ("phone", "«713-555-0142»x204 or «713-555-0143»"),
        ("phone", "Fax: «7135550142», Tel. «020 7946 0958», call me at «555-0142»"),
        ("card", "Amex «3782 822463 10005» exp 04/03"),
        ("ssn", "The social security number for Ann Lee is «321 54 9876»."),
        ("ssn", "ＳＳＮ «３２１－５４－９８７６»"),
        ("ssn", 'Name,Employee SSN,Pay\n"Lee, Ann",«321549876»,123456789\nBo,«21549876»,5'),
        ("birth", "Name\tHired\tD.O.B.\nAnn\t2001-01-05\t«1961-03-04»\n\fOther\nAnn\t2001-01-05\t1999-03-04"),
        ("ssn", "ITIN «912-50-1234», «912-65-1234» or «912-70-1234», not 912-66-1234"),
        ("ssn", "name,employee_ssn\nAnn,«321549876»"),
        ("ssn", "name,social_security_number\nAnn,«321549876»"),
        ("birth", "name,date_of_birth,spouse_birth_date\nAnn,«1961-03-04»,«1962-05-06»"),
        ("birth", "born in Tyler, Texas on the «4th of March, 1961»"),
        ("account", "Acct. No. «4012-33871», A/C #«00 123 456» and account:\n«AB-1234567»"),
        ("account", "Bank\tType\tAccount Number\nFirst\tChecking\t«12345678»\nSecond\tSavings\t«87654321»"),
        ("iban", "IBAN: «MT84 MALT 0110 0001 2345 MTLC AST0 01S»"),
    ],
)
def test_values_as_people_type_them(kind, marked):
    expected = [(kind, piece.partition("»")[0]) for piece in marked.split("«")[1:]]
    assert found(marked.replace("«", "").replace("»", "")) == expected


@pytest.mark.parametrize(
    "text",
    [
        "000-12-3456 and 666-12-3456 and 321-00-9876",
        "Part no. 321-54-9876, or 12-321-54-9876-1",
        "Order number 4111111111111111, 0.4111111111111111 and http://x.example/?id=4111111111111111",
        "2000 4111 1111 1111 1111 2004",
        "Houston 77002-7361, 05/01/2001 10:15, 10.234.555.0142, +1.25 +2.50 3.75",
        "Take that into account. 25000 is too much; the account 2001-2002; account: 12500,000",
        "Her birthday party is on May 4, 2001",
        "Area 299-555-0142",
    ],
)
def test_other_numbers_are_left_alone(text):
    assert found(text) == []
