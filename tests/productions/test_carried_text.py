"""Telling a carrier of withheld text from mail that only shares a signature, a disclaimer or an innocent original."""

from hypothesis import given, settings
from hypothesis import strategies as st
from pyroaring import BitMap

from apps.productions.core.phrases import RUN, Phrasebook, phrases_of
from apps.productions.core.secrets import Secrets, Writing, parts_of

ADVICE = "Our exposure on the ruptured valve is forty million dollars. Settle before the regulator inspects the weld."
QUESTION = "The pressure readings at station nine dropped sharply overnight and the crew found oil by the river."
SIGNATURE = """
Best regards,

Lena Marsh
Senior Counsel, Acme Pipeline Holdings North America
1400 Smith Street, Suite 3800, Houston, Texas 77002
phone: (713) 555-0142

This e-mail is confidential and may be privileged. If you are not the intended recipient, notify the sender
and delete all copies. Any unauthorized use, disclosure or distribution is strictly prohibited.
"""
MOTTO = "\n__________________\nAcme keeps energy moving safely across seven states, every hour of every single day."


def mail(number, text, time, subject="Valve"):
    return Writing(number, text, subject, time=time, is_mail=True)


def quoted(text):
    return f"\n\n-----Original Message-----\nFrom: Bo Li\nSent: Monday, May 14, 2001 9:00 AM\nSubject: Valve\n\n{text}"


def shown(sources, writings):
    secrets = Secrets()
    for source in sources:
        for part, sentences in parts_of(source):
            secrets.add(source.number, source.time, part, sentences)
    found = secrets.shown_in(writings, BitMap(each.number for each in writings), [])
    return sorted(found.secrets), sorted(found.quotations)


def test_carriers_are_found_and_innocent_mail_is_not():
    courtesy = "Please let me know if you have any questions or would like to discuss further."
    source = mail(0, f"{ADVICE} {courtesy}\n{SIGNATURE}{quoted(QUESTION)}", 10)
    original, sibling = mail(1, QUESTION, 5), mail(2, f"I am driving there.{quoted(QUESTION)}", 7)
    lunch = mail(3, f"Lunch is at noon. {courtesy}\n{SIGNATURE}", 12)
    rewrapped = mail(4, "FYI\n\n> OUR EXPOSURE on the\n> ruptured valve is forty\n> million dollars", 12)
    broken = mail(5, f"{'x' * 50} Our exposure on the ruptu=\nred valve is forty million dollars.", 12)
    # Neither being pasted often nor coming earlier makes advice a footer.
    pasted = [mail(6 + n, f"Item {n}. {ADVICE}", n, f"Subject {n}") for n in range(6)]
    found = shown([source], [original, sibling, lunch, rewrapped, broken, *pasted])
    assert found == (list(range(4, 12)), [])
    # With no original to judge, the quotation may be the very thing that is privileged.
    assert shown([source], [sibling, mail(3, QUESTION, 20)]) == ([], [2, 3])


def test_advice_is_secret_wherever_it_stands_in_its_message():
    carrier = [mail(1, f"She says: {ADVICE}", 20)]
    for text in (
        f"Privileged and confidential. {ADVICE}",
        f"See below.\n{SIGNATURE}\nP.S. {ADVICE}",
        f"See below.\n______________\n{ADVICE}",
        f"{SIGNATURE.rstrip()} {ADVICE}",
        f"Sent from my car. {ADVICE} {QUESTION}",
        f"{ADVICE.upper()}\nLena Marsh\n713-555-0142",
    ):
        assert shown([mail(0, text, 10)], carrier) == ([1], []), text
    inline = mail(0, f"My answers are below.{quoted(f'{QUESTION} {ADVICE}')}", 10)
    assert shown([inline], [*carrier, mail(2, QUESTION, 5)]) == ([], [1])
    chinese = "我们在管道泄漏案中的赔偿责任约为四千万美元，建议尽快和解。"
    assert shown([mail(0, chinese, 1)], [mail(1, f"他说{chinese[:22]}", 2), mail(2, "建议尽快和解吧", 2)]) == ([1], [])


def test_a_footer_is_innocent_once_earlier_mail_on_three_subjects_has_it():
    others = [mail(n, f"Note {n}.{MOTTO}", n, f"Subject {n}") for n in (1, 2, 3)]
    assert shown([mail(0, ADVICE + MOTTO, 10)], others) == ([], [])
    assert shown([mail(0, ADVICE + MOTTO, 10)], others[:2]) == ([1, 2], [])


@settings(max_examples=40)
@given(st.lists(st.lists(st.sampled_from(["gas", "öl"]), max_size=RUN + 6), min_size=1, max_size=5))
def test_hashing_finds_just_the_runs_that_comparing_words_does(texts):
    secret, *others = texts
    secret = [*secret, *["gas"] * RUN]
    book = Phrasebook([phrases_of([[" of the ".join(secret)]])])
    runs = {tuple(secret[at : at + RUN]) for at in range(len(secret) - RUN + 1)}
    expected = {n for n, words in enumerate(others) for at in range(len(words)) if tuple(words[at : at + RUN]) in runs}
    assert set(book.found_in(", ".join(words).upper() for words in others)[0].tolist()) == expected
