import pytest

from apps.documents.revising import content_of, revise_document
from apps.matters.access import access_matter
from apps.matters.errors import Refusal
from apps.matters.writes import writing
from apps.productions.checks.carriers import find_carriers
from apps.productions.checks.checking import check
from apps.productions.checks.overriding import override_faults, record_override
from apps.productions.checks.planning import plan
from apps.productions.core.outgoing import Outgoing
from apps.productions.models import Clawback, Clawed
from apps.productions.redaction.changing import finish_redacting, redact_found
from apps.productions.redaction.preparing import prepare
from tests.productions.cases import Case
from tests.productions.test_carried_text import ADVICE, QUESTION, SIGNATURE, quoted


@pytest.fixture
def case(matter, supervisor):
    return Case(matter, supervisor)


def found(case, outgoing, subject=""):
    return {each.rule: case.named(each.documents) for each in check(case.matter, outgoing, subject=subject)}


def test_families_are_planned_in_safe_forms_and_unsafe_ones_block(case, monkeypatch):
    case.add("cover", "The figures are attached.", native="cover")
    case.add("memo", ADVICE, under="cover", kind="text", native="memo")
    case.add("sheet", "Sums\n1\t2", under="cover", kind="spreadsheet", native="sheet", read=False)
    case.add("logo", under="cover", kind="image", native="logo", set_aside=True, read=False)
    case.add("book", "Costs\n3\t4", kind="spreadsheet", native="book")
    case.add("photo", under="book", kind="image", native="photo")
    case.add("copy", kind="image", native="photo")
    case.add("letter", "Do not share.")
    case.add("enclosure", "A published tariff.", under="letter", kind="text")
    case.add("lone", "Plead guilty.")
    case.add("hit", "Ask the solicitor. 𓀀")
    case.add("half", "Partly secret.")
    case.code("sheet", how="bulk", Responsive=True)
    case.code("half", Privilege="Redact")
    for name in ("memo", "photo", "letter", "lone"):
        case.code(name, Privilege="Withhold")
    case.settle(analysed=False)

    outgoing = plan(case.matter, case.of("memo book copy enclosure lone hit half"), natives=["spreadsheet", "email"])
    assert case.named(outgoing.native) == "sheet"
    assert case.named(outgoing.images) == "cover book copy enclosure hit half"
    assert case.named(outgoing.withheld) == "memo photo letter"
    assert "unanalysed" in found(case, outgoing)

    case.settle()
    case.screen()
    monkeypatch.setenv("PATH", "")
    now = found(case, outgoing)
    assert {now.pop("no-libreoffice"), now.pop("no-tesseract"), now.pop("no-font", "hit")} == {
        "book",
        "book copy",
        "hit",
    }
    expected = {"unredacted": "half", "duplicate": "copy", "embedded": "book", "child": "enclosure"}
    assert now == expected | {"screen": "hit half", "unread": "sheet"}
    monkeypatch.undo()

    case.code("hit", level=2, Privilege="None")
    case.code("enclosure", Privilege="None")
    case.code("sheet", Hot=False)
    forced = Outgoing(native=case.of("cover sheet lone enclosure hit"))
    assert found(case, forced) == {"privileged": "lone", "native-parent": "cover", "screen": "lone"}


def test_carriers_block_and_an_override_covers_only_what_was_found(case, supervisor, reviewer):
    people = {"subject": "Valve", "sender": "Bo Li <bo@acme.example>"}
    case.add("question", QUESTION, **people)
    case.add("advice", f"{ADVICE}\n{SIGNATURE}{quoted(QUESTION)}", subject="RE: Valve")
    case.add("sibling", f"On my way.{quoted(QUESTION)}", subject="RE: Valve")
    case.add("forward", f"See this. Pay the inspector nothing further this quarter.{quoted(ADVICE)}")
    case.add("lunch", f"Lunch is at noon.\n{SIGNATURE}")
    case.add("terse", "Yes, do it.", subject="Shred", metadata={"Message-ID": "<1@acme>"})
    case.add("again", "Yes, do it.", subject="Shred", to="cy@acme.example")
    case.add("reply", "Done.\n\nBo wrote:\n> Yes, do it.", subject="Re: Shred", metadata={"In-Reply-To": "<1@acme>"})
    case.add("other", "Yes, do it.", subject="Golf")
    case.add("later", "Pay the inspector nothing further this quarter.")
    lost = quoted("Bury the drums behind the northern depot before the auditors arrive on Friday.")
    case.add("asks", f"May we?{lost}", subject="Drums")
    case.add("shares", f"Noted.{lost}", subject="Drums")
    for name in ("advice", "terse", "asks"):
        case.code(name, Privilege="Withhold")
    case.settle()
    case.screen()
    outgoing = Outgoing(images=case.of("sibling forward lunch again reply other"))
    assert found(case, outgoing) == {"duplicate": "again", "carrier": "forward reply"}
    of_terse = find_carriers(case.matter, case.of("terse"), case.of())
    assert {*of_terse.duplicates, *of_terse.quotations, *of_terse.passages} == set(case.of("again reply"))

    assert found(case, Outgoing(images=case.of("shares"))) == {"shared-quotation": "shares"}
    case.code("shares", level=2, Privilege="None")
    assert found(case, Outgoing(images=case.of("shares"))) == {}

    findings = check(case.matter, outgoing)
    for actor, reason in ((reviewer, "Agreed."), (supervisor, " ")):
        with pytest.raises(Refusal), writing(case.matter, actor) as write:
            record_override(write, findings, reason, subject="one")
    with writing(case.matter, supervisor) as write:
        record_override(write, findings, "Waived by the client.", subject="one")
    assert found(case, outgoing, "one") == {}
    assert len(found(case, outgoing, "two")) == 2
    case.code("later", Privilege="Withhold")
    assert found(case, outgoing, "one") == {"carrier": "forward"}

    clawback = Clawback.objects.create(matter=case.matter, number=1, created_by=supervisor)
    Clawed.objects.create(clawback=clawback, number=case.numbers["lunch"], treatment="withhold")
    with pytest.raises(Refusal, match="cannot be overridden"), writing(case.matter, supervisor) as write:
        record_override(write, check(case.matter, outgoing), "Please.", subject="one")
    assert not list(override_faults(case.matter))
    case.matter.overrides.update(reason="Something else.")
    assert len(list(override_faults(case.matter))) == 1


def test_redactions_must_cover_the_words_everywhere(case, supervisor):
    first = ADVICE.partition(". ")[0]
    case.add("source", f"{QUESTION} We offer Zebulon.\n\n{ADVICE}", kind="text")
    case.add("near", f"{QUESTION} We offer Zebulon.\n\n{ADVICE} Today.", kind="text")
    case.add("twin", f"{QUESTION} We offer Zebulon.\n\n{ADVICE}", kind="text")
    case.add("extract", f"{first}, and Quixote. Ask Quixote.", kind="text")
    case.add("stranger", f"Zebulon is a town. {QUESTION}", kind="text")
    case.settle()
    case.screen()
    access = access_matter(supervisor, case.matter.slug)

    for name in ("source", "twin", "extract"):
        prepare(case[name])

    def redact(name, query):
        redact_found(access, case[name], "Attorney-client", find="search", query=query)
        assert found(case, plan(case.matter, case.of(name)))["unfinished"] == name
        finish_redacting(access, case[name])
        return found(case, plan(case.matter, case.of()))

    assert redact("source", "Zebulon") == {"duplicate": "twin", "carrier": "near"}
    assert redact("source", f'"{first}"')["carrier"] == "near extract"
    assert redact("twin", f'Zebulon OR "{first}"') == {"carrier": "near extract"}
    now = redact("extract", '"Ask Quixote"')
    assert now == {"carrier": "near", "redacted-carrier": "extract", "still-showing": "extract"}
    assert found(case, Outgoing(images=case.of("source"))) == {"redactions-ignored": "source"}
    with writing(case.matter, None) as write:
        revise_document(write, case["twin"], content_of(case["source"]), why="an overlay")
    assert found(case, plan(case.matter, case.of("twin")))["stale"] == "twin"
