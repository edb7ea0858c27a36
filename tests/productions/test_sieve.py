"""A sieve only saves time: each way of carrying a text is found with it as without."""

from dataclasses import replace

from pyroaring import BitMap

from apps.documents.revising import content_of, revise_document
from apps.matters.writes import writing
from apps.productions.checks.carriers import find_carriers, sieve_of
from apps.productions.core import sieve as sieves
from tests.productions.cases import Case
from tests.productions.test_carried_text import ADVICE, QUESTION, SIGNATURE, quoted

LONG = " ".join(f"Clause {n} of the lease binds tenant number {n * 7} until spring." for n in range(12))


def test_a_sieve_changes_no_finding_and_spares_the_rest(matter, supervisor, monkeypatch, tmp_path):
    monkeypatch.setattr(sieves, "WORDS_AT_ONCE", 16)
    case = Case(matter, supervisor)
    texts = {
        "advice": ADVICE,
        "empty": "",
        "broken": f"{'x' * 50} Our exposure on the ruptu=\nred valve is forty million dollars.",
        "edited": "Soup is on the menu.",
        "question": QUESTION,
        "answer": f"Do not tell the county a thing about that reading.{quoted(QUESTION)}",
        "sibling": f"I am driving there.{quoted(QUESTION)}",
        "lunch": f"Lunch is at noon.\n{SIGNATURE}",
    }
    for name, text in texts.items():
        case.add(name, text, subject="Valve", read=False)
    for name in ("photo", "same-bytes"):
        case.add(name, kind="image", native="photo", read=False)
    for name in ("terse", "same-words"):
        case.add(name, "Plead guilty.", subject="Plea", read=False)
    case.add("curt", "Shred it.", subject="Box", metadata={"Message-ID": "<1@acme>"}, read=False)
    reply = "Which one?\n\nBo wrote:\n> Shred it."
    case.add("reply", reply, subject="Re: Box", metadata={"In-Reply-To": "<1@acme>"}, read=False)
    case.add("note", f"Bribe inspector Gadd tomorrow evening.{quoted(LONG)}", read=False)
    case.add("echo", f"Tomorrow: Gadd, bribe, evening, inspector.{quoted(LONG)}", read=False)
    case.settle()
    with (path := tmp_path / "sieve").open("wb") as file:
        sieve_of(matter, case.of()).save(file)
    sieve = sieves.Sieve.load(path)
    with writing(matter, None) as write:
        revise_document(
            write, case["edited"], replace(content_of(case["edited"]), text=f"She says: {ADVICE}"), why="a retry"
        )
    case.add("later", f"Yet again: {ADVICE}", read=False)

    carried, read = {}, []
    for name in ("advice", "answer", "photo", "terse", "curt", "note"):
        found = find_carriers(matter, case.of(name), case.of(), sieve=sieve, progress=lambda *told: read.append(told))
        assert found == find_carriers(matter, case.of(name), case.of())
        carried[name] = case.named(BitMap([*found.duplicates, *found.passages]))
    assert carried == {
        **{"advice": "broken edited later", "answer": "", "photo": "same-bytes"},
        **{"terse": "same-words", "curt": "reply", "note": "echo"},
    }
    assert max(total for stage, _, total in read if stage == "Comparing texts") <= 4

    path.write_bytes(path.read_bytes().replace(sieve.hashes[:1].tobytes(), bytes(8)))
    assert sieves.Sieve.load(path) is None
