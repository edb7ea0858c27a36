import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from apps.analytics.core.identities import identify
from apps.analytics.core.parties import parties_in, parties_of

X500 = "/O=ACME/OU=NA/CN=RECIPIENTS/CN="
FORMS = ["{f} {l} <{a}>", '"{l}, {f}" <{a}>', "{l}, {f} <{a}>", "{a}", "{a} ({f} {l})", "'{f} {l}' [mailto:{a}]"]


def people(*headers):
    """A header may be a pair, with its X- header."""
    parties = [
        party for each in headers for party in (parties_of(*each) if isinstance(each, tuple) else parties_in(each))
    ]
    found, handles = identify(parties, [1] * len(parties))
    return len({found.people[handle] for handle in handles})


@settings(max_examples=40)
@given(
    st.lists(
        st.tuples(
            st.sampled_from(["Ann", "José", "Mary B."]),
            st.sampled_from(["Lee", "O'Neil", "van Dam"]),
            st.sampled_from(FORMS),
        ),
        max_size=5,
    ),
    st.sampled_from([", ", "; ", ",\n\t"]),
)
def test_a_header_gives_each_address_once_in_order(written, joint):
    header = joint.join(form.format(f=f, l=last, a=f"P{n}@Acme.com") for n, (f, last, form) in enumerate(written))
    assert [party.address for party in parties_in(header)] == [f"p{n}@acme.com" for n in range(len(written))]


def test_a_group_does_not_lend_its_name_to_its_first_member():
    header = 'Legal Team: Ann Lee <ann@x.com>, bo@x.com;, "Board, West": cy@x.com;, "Ops: Di" <di@x.com>;'
    expected = [("ann@x.com", "Ann Lee"), ("bo@x.com", ""), ("cy@x.com", ""), ("di@x.com", "Ops: Di")]
    assert [party[:2] for party in parties_in(header)] == expected


@pytest.mark.parametrize("address", ["ann_x.com#ext#@acme.com", "uunet!ann@acme.com", "ann$lee@acme.com"])
def test_an_address_keeps_its_signs(address):
    assert [party.address for party in parties_in(f"{address}, Ann <{address}>")] == [address] * 2


@settings(max_examples=40)
@given(
    st.lists(st.lists(st.sampled_from([*'<>",;()\\@. é', "Ann", "Lee", "a@b.co", X500, "jr"])).map("".join), max_size=4)
)
def test_any_headers_are_read(headers):
    assert people(*headers) <= sum(len(parties_in(header)) for header in headers)


@pytest.mark.parametrize(
    "headers",
    [
        ["Ann Lee <alee@acme.com>", "ALEE@ACME.COM", "ann.lee@acme.com", "Ann_Lee@acme.com"],
        [f"Lee, Ann <{X500}ALEE>", "alee@acme.com", "IMCEAEX-_O=ACME_OU=NA_CN=RECIPIENTS_CN=ALEE@acme.com"],
        [("b..lee@acme.com", f"Lee, Ann B. <{X500}AL7>"), ("ann.lee@acme.com", "Ann B Lee")],
        ["Lee, Ann", "Ann Lee", "Dr. Ann Lee (Legal)", "Ann Lee/HOU/ECT@ECT", "Ann Lee <alee@acme.com>"],
        ["García López, José; José García López", "Jose Garcia Lopez <jgarcia.lopez@acme.com>"],
        ["\"'alee@acme.com'\" <alee@acme.com>", '"Ann Lee" <alee@acme.com>@ACME <IMCEANOTES-x@acme.com>'],
        ["Ann Lee", "undisclosed-recipients:;"],
    ],
)
def test_spellings_of_one_person_are_merged(headers):
    assert people(*headers) == people(*reversed(headers)) == 1


@pytest.mark.parametrize(
    "headers",
    [
        ["Ann Lee <alee@acme.com>", "Ann Lee <alee@brill.com>", "Ann Lee"],
        ["Ann Lee <alee@gmail.com>", "Ann Lee <ann.lee@gmail.com>"],
        ["Ann Lee <alee@acme.com>", "Ann Lee <alee2@acme.com>"],
        ["Ann Lee <ann.lee@acme.com>", "Ann Lee <ann.b.lee@acme.com>"],
        ["Ann B. Lee <ablee@acme.com>", "Ann C. Lee <aclee@acme.com>", "Ann Lee <alee@acme.com>"],
        [f"Lee, Ann <{X500}ALEE>", f"Lee, Ann <{X500}ANLEE>"],
        [f"Lee, Ann <{X500}ALEE>", "Al Leeson <alee@acme.com>"],
        ["Al Lee <alee@acme.com>", "Al Lee Jr. <allee@acme.com>"],
        ["Ann Lee <list@acme.com>", "Ann Lee <alee@acme.com>"],
        [("help@acme.com", f"Lee, Ann <{X500}ALEE>"), f"Lee, Ann <{X500}ALEE>"],
        [("pr <.lee@acme.com>", f"Lee, Ann <{X500}ALEE>"), ("pr <.lee@acme.com>", f"Lee, Bo <{X500}BLEE>")],
        ["Ann <ann@acme.com>", "Ann <ann.x@acme.com>", "Ann"],
    ],
)
def test_those_who_may_be_different_people_stay_apart(headers):
    assert people(*headers) == people(*reversed(headers)) == len(headers)


def test_bare_names_are_told_apart_from_last_first():
    names = [party.name for party in parties_in("Lee, Ann, Roe, Bo C., Cy Poe, Di Fox, Jr., Ed Orr")]
    assert names == ["Lee, Ann", "Roe, Bo C.", "Cy Poe", "Di Fox Jr.", "Ed Orr"]
