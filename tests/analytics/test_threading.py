"""Threading itself, with no database."""

import random
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from apps.analytics.core.threads.headings import base_subject
from apps.analytics.core.threads.keeping import keepers_of
from apps.analytics.core.threads.quoting import passages_of
from apps.analytics.core.threads.sketches import Mail, Sketcher, sketch
from apps.analytics.core.threads.weaving import weave
from benchmarks.conversations import (
    DISCLAIMER,
    NAMES,
    STYLES,
    Message,
    conversations,
    invented_sentences,
    quotation,
    wrapped,
)
from benchmarks.threads import mails_of, pairwise

NOON = datetime(2021, 3, 31, 12, 5, tzinfo=UTC)
SENTENCES = invented_sentences(1500)


def message(text, name="Ann Marsh", minutes=0, subject="Price"):
    return Message(0, None, name, "team@example.com", subject, NOON + timedelta(minutes=minutes), [], text)


def reply(parent, text, style="outlook", quoted=None, name="Bo Okafor", minutes=100):
    return message(f"{text}\n\n{quotation(style, parent, quoted or parent.text, 13)}", name, minutes, "AW: Price")


def outcome(*messages, attachments=()):
    woven = weave(sketch(mails_of(messages), attachments), 20)
    return woven["thread"][: len(messages)].tolist(), keepers_of(woven, np.ones(20, bool))[: len(messages)].tolist()


def test_threads_are_recovered_without_reply_headers():
    messages = conversations(70, SENTENCES, seed=7)
    woven = weave(sketch(mails_of(messages)), len(messages))
    precision, recall = pairwise([each.thread for each in messages], woven["thread"].tolist())
    assert precision >= 0.95 and recall >= 0.85


@pytest.mark.parametrize("style", STYLES)
def test_a_rewrapped_chain_is_held_by_its_last_message(style):
    first = message(wrapped(" ".join(SENTENCES[:4]), 76))
    second = reply(first, "Yes.", style, wrapped(" ".join(SENTENCES[:4]), 50))
    third = reply(second, "Then sign it.", "notes", name="Dev Lindqvist", minutes=200)
    third.text += f"\n\n{DISCLAIMER}"
    assert outcome(first, second, third) == ([0, 0, 0], [2, 2, -1])


@pytest.mark.parametrize("style", ["outlook", "gmail"])
@pytest.mark.parametrize(
    ("said", "quoted"),
    [
        ("Pay $1,000.", "Pay $1.000."),
        ("Margin is -5%", "Margin is 5%"),
        ("Lots 1 2", "Lots 12"),
        ("Volume:\n> 5 million", "Volume:\n5 million"),
        ("Yes.", "Yes?"),
        ("Yes.", "Yes. Unless he calls."),
        ("We agree", "Never say We agree"),
        ("Sell to US", "Sell to us"),
        ("Go on.\n-- \nP.S. Shred it.", "Go on."),
    ],
)
def test_an_edited_quotation_joins_the_thread_and_suppresses_nothing(style, said, quoted):
    first = message(said)
    assert outcome(first, reply(first, "Noted.", style, quoted)) == ([0, 0], [-1, -1])


def test_one_quoted_yes_does_not_stand_for_another():
    ann, dev, again = message("Yes."), message("Yes.", "Dev Marsh"), message("Yes.", minutes=60)
    _, keepers = outcome(ann, dev, again, reply(ann, "Good."))
    assert keepers[1] == -1 and sorted(keepers) == [-1, -1, -1, 3]


def test_an_answer_moved_to_another_question_is_a_change():
    asked = message("Did you sign?\nDid you pay?")
    answer = message("On 3/31/21 12:05 PM, Ann Marsh wrote:\n> Did you sign?\nYes.\n> Did you pay?", "Bo Okafor", 50)
    moved = answer.text.replace("Yes.\n", "") + "\nYes."
    assert outcome(asked, answer, reply(answer, "Hm.", name="Dev Marsh"))[1] == [2, 2, -1]
    assert outcome(asked, answer, reply(answer, "Hm.", quoted=moved, name="Dev Marsh"))[1][1] == -1


def test_a_subject_that_the_quotation_drops_is_not_lost():
    first = message(SENTENCES[0], subject="Shred the files")
    assert outcome(first, reply(first, "Done.", "gmail")) == ([0, 0], [-1, -1])


def test_quoted_printable_debris_makes_no_difference():
    first = message("The café on the corner wants forty barrels by Monday, with the usual discount.")
    debris = "The caf=C3=A9 on the corner wants forty barrels by Monday, with the usual di=\nscount.=20"
    assert outcome(first, reply(first, "Fine.", quoted=debris))[1] == [1, -1]


def test_a_disclaimer_and_a_subject_join_nothing():
    for footer in (DISCLAIMER, " ".join(SENTENCES[:3])):
        one, absent = (message(f"{said}\n\n{footer}", minutes=at) for said, at in (("Noon?", 0), ("Pizza?", -9000)))
        assert outcome(one, reply(absent, f"No.\n\n{footer}"))[0] == [0, 1]


def test_a_telling_subject_joins_replies_only_if_it_was_begun_once():
    begun, again = (message(text, subject="Weekly gas desk report", minutes=at) for text, at in (("A", 0), ("B", 9)))
    soon, late = (message("C", "Bo Marsh", at, "Re: Weekly gas desk report") for at in (50, 90_000))
    assert outcome(begun, soon, late)[0] == [0, 0, 2]
    assert outcome(begun, again, soon)[0] == [0, 1, 2]


def test_reply_headers_join_messages_whose_parent_is_missing():
    mails = [Mail(0, "a", id="<1@x>"), Mail(1, "b", references="<1@x> <2@x>"), Mail(2, "c", references="<2@x>")]
    assert weave(sketch([*mails, Mail(3, "d", id="<4@x>")]), 5)["thread"].tolist() == [0, 0, 0, 3, -1]


@pytest.mark.parametrize(
    "written",
    [
        'Message from Ann <ann@x> of "Mon, 1 Jan 2001" <{}@x>',
        "Ann <ann@x>'s message of Monday <{}@x>",
        "<{}@x> (sent by <ann@x>)",
        "<{}@\n x>",
        "{0}@x; gone{0}@x",
    ],
)
def test_only_the_identifiers_in_a_reply_header_count(written):
    asked = [Mail(n, f"ask {n}", id=f"<{n}@x>") for n in (0, 1)]
    replies = [Mail(2 + n, f"reply {n}", references=written.format(n)) for n in (0, 1)]
    vague = [Mail(4 + n, f"vague {n}", references=f"ann@x's message of {n + 1} May") for n in (0, 1)]
    assert weave(sketch(asked + replies + vague), 6)["thread"].tolist() == [0, 1, 0, 1, 4, 5]


def test_an_undated_reply_finds_its_parent_among_like_messages():
    votes = [
        message("Approved, go ahead with it.", name, 60 * n) for n, name in enumerate(["Al Fox", "Cy Orr", "Di Poe"])
    ]
    mails = mails_of([*votes, reply(votes[2], "Thank you.")])
    mails[3] = mails[3]._replace(date=None)
    assert weave(sketch(mails), 4)["thread"].tolist() == [0, 1, 2, 2]


@pytest.mark.parametrize("subject", ["RE: AW: Fwd: Q3  plan", "Re[2]: q3 plan", "回复：Q3 plan", "[Fwd: Q3 plan]"])
def test_prefixes_are_no_part_of_a_subject(subject):
    assert base_subject(subject)[0] == "q3 plan"


LINES = [
    "",
    "> ",
    ">> a",
    "Yes.",
    "From: Ann",
    "To: Bo",
    "Subject: x",
    "Sent: 1/2/2003 10:00",
    "-----Original Message-----",
]
LINES += [
    "On 1/2/03, Bo wrote:",
    "> On 1/2/03, Bo wrote:",
    "--",
    "--- Forwarded by Bo ---",
    "1/2/2003 10:00 AM",
    "_" * 32,
]


@settings(max_examples=40)
@given(st.lists(st.sampled_from(LINES), max_size=25))
def test_every_word_is_in_some_passage(lines):
    text = "\n".join(lines)
    found = " ".join(f"{each.heading_text} {' '.join(each.texts)}" for each in passages_of(text))
    assert sorted(found.split()) == sorted(text.replace(">", " ").split())
    assert sketch([Mail(0, text, printed=True)])["messages"].size == 1


SAYINGS = ["Yes.", "No.", "Pay 1,000.", "Pay 1.000.", *SENTENCES[:4]]
TURN = st.tuples(
    st.integers(0, 5),
    st.sampled_from(STYLES),
    st.lists(st.sampled_from(SAYINGS), min_size=1, max_size=2),
    st.sampled_from(["whole", "whole", "edited", "trimmed", "inline", "copy"]),
    st.sets(st.sampled_from("ab")),
    st.integers(0, 1000),
)


@settings(max_examples=60)
@given(st.lists(TURN, min_size=2, max_size=7), st.sets(st.integers(0, 6), max_size=2))
def test_no_sentence_or_attachment_is_lost_by_keeping_only_inclusive_messages(turns, absent):
    messages = []
    for number, (parent, style, said, way, _, at) in enumerate(turns):
        new = message("\n".join(said), NAMES[at % 3], number * 30)
        if messages and (parent := messages[parent % number]):
            lines = parent.text.split("\n")
            at %= len(lines)
            if way == "edited":
                lines[at] = lines[at].replace(".", "!").replace(",", "")
            quoted = quotation(style, parent, "\n".join(lines[: at + 1] if way == "trimmed" else lines)).split("\n")
            quoted.insert(len(quoted) - at if way == "inline" else 0, new.text)
            new.text = "\n".join(quoted)
            new = parent if way == "copy" else new
        messages.append(new)
    files = [(10 + 2 * n + (name == "b"), n, name) for n, turn in enumerate(turns) for name in turn[4]]
    present = np.array([number not in absent for number in range(30)])
    keepers = keepers_of(weave(sketch(mails_of(messages), files), 30), present)

    for number, keeper in enumerate(keepers[: len(turns)]):
        if keeper >= 0:
            assert present[keeper] and keepers[keeper] == -1
            assert turns[number][4] <= turns[keeper][4]
            for saying in [*SAYINGS, *(each.replace(".", "!").replace(",", "") for each in SAYINGS)]:
                assert messages[keeper].text.count(saying) >= messages[number].text.count(saying)


def test_rolling_loads_and_revisions_end_where_one_load_would():
    messages = conversations(25, SENTENCES, seed=3)
    random.Random(0).shuffle(messages)
    mails, woven = mails_of(messages), None
    revised = mails[5]._replace(text="Something else.")
    for batch, changed in ((mails[:30], []), (mails[30:], []), ([revised], [5, 6])):
        sketcher = Sketcher(len(woven["pieces"]) if woven else 0)
        for mail in batch:
            sketcher.add(mail)
        woven = weave(sketcher.tables(), len(mails), woven, changed)
    whole, everything = weave(sketch([*mails[:5], revised, *mails[7:]]), len(mails)), np.ones(len(mails), bool)
    assert woven["thread"].tolist() == whole["thread"].tolist()
    assert keepers_of(woven, everything).tolist() == keepers_of(whole, everything).tolist()
