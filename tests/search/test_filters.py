import shutil
from dataclasses import replace
from datetime import UTC, datetime
from io import StringIO

import pytest
from django.core.management import call_command

from apps.documents.adding import NewCopy, NewDocument, add_copies, add_documents
from apps.documents.builders import build_derived
from apps.documents.core.content import Content
from apps.documents.models import Document
from apps.documents.revising import content_of, revise_document, withdraw_documents
from apps.matters.errors import Refusal
from apps.matters.jobs import run_job
from apps.matters.progress import silent
from apps.matters.writes import writing
from apps.modeling.rounds import run_round
from apps.search.core.store import read_manifest
from apps.search.indexing import index_folder
from apps.search.searching import BadQuery, Searcher


@pytest.fixture
def ids(matter):
    def search(query, supervises=True, **options):
        numbers = list(Searcher(matter, supervises).search(query, **options).documents)
        return " ".join(Document.objects.numbered(matter, numbers).order_by("pk").values_list("identifier", flat=True))

    return search


@pytest.fixture
def mail(matter):
    matter.time_zone = "America/Chicago"
    new_year = datetime(2002, 1, 1, 3, tzinfo=UTC)
    first = Content("email", "A-9", subject="Caps", sender="Ken <ken@hq.enron.com>", to="x@y.org", date=new_year)
    sheet = Content("spreadsheet", "A-10", name="caps.xlsx", hidden="comments, hidden sheets", text="gas")
    produced = Content("pdf", "B1", bates_begin="ABC0010", bates_end="ABC0014", metadata={"Doc Type": "Board minutes"})
    with writing(matter, None) as write:
        key = add_documents(write, [NewDocument(first), NewDocument(sheet, 0, size=3 << 20), NewDocument(produced)])
        add_copies(
            [NewCopy(key + n, name, "", "", None, None, 0) for n, name in [(0, "lay-k"), (0, "Ames"), (2, "Ames")]]
        )
    build_derived(matter, silent)


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("caps", "A-9 A-10"),
        ("subject:caps OR filename:*.pdf", "A-9"),
        ("participant:x@y.org author:ken", "A-9"),
        ("domain:enron.com NOT domain:@enron.com", "A-9"),
        ("date:2001", "A-9"),
        ('date:"31 Dec 2001" date:12/31/2001 date:[2001-11 TO 2001-12]', "A-9"),
        ("date:>2001 OR date:<2001-12-31", ""),
        ("NOT date:*", "A-10 B1"),
        ("size:>2MB size:1.5mb..3MB", "A-10"),
        ("id:a-9 OR id:B*", "A-9 B1"),
        ("id:A-0002..A-10", "A-9 A-10"),
        ("bates:abc12 bates:ABC0001-ABC0010 bates:ABC14..20", "B1"),
        ("bates:>ABC14", ""),
        ("id:(A-9, B1)", "A-9 B1"),
        ("id:(A-9\nA-10)", "A-9 A-10"),
        ("bates:(ABC1; ABC12)", "B1"),
        ("custodian:lay!", "A-9"),
        ("custodian:ames", "A-9 B1"),
        ("custodian:(lay* AND Ames)", "A-9"),
        ("type:(pdf OR spreadsheet) is:attachment hidden:comments", "A-10"),
        ("is:parent", "A-9"),
        ('"Doc Type":minutes doctype:(board pre/1 min!)', "B1"),
        ("minutes", ""),
    ],
)
def test_filters(mail, ids, query, found):
    assert ids(query) == found


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("date:01/02/2001", "could be 2001-01-02 or 2001-02-01"),
        ("date:May", "not a date"),
        ("date:2002..2001", "ends before"),
        ("bates:ABC0010-14", "write ABC0010..0014"),
        ("domain:(enron.com, y.org)", "several domains"),
        ("domain:ken@hq.enron.com", "for an address"),
        ("size:big", "not a size"),
        ("bates:ABC1..XYZ9", "same prefix"),
        ("custodian:lay", "There are: lay-k"),
        ("custodain:lay", "Did you mean custodian"),
        ("Privilege:maybe", "not a choice"),
        ("codedby:nobody", "Nobody"),
    ],
)
def test_a_value_that_cannot_be_meant_is_refused(mail, ids, query, cause):
    with pytest.raises(BadQuery, match=cause):
        ids(query)


def test_hits_expand_to_their_families(mail, ids):
    assert ids("gas", families=True) == "A-9 A-10"


@pytest.mark.usefixtures("unconfined")
def test_a_coding_filter_reflects_the_decision_just_made(desk, reviewer, ids):
    values = {"Privilege": "Redact", "Basis": ["Work product", "Common interest"], "Notes": "Ask Ann's counsel"}
    desk(reviewer).decide("pipe1", values=values)
    desk(reviewer).decide("pipe2", False)
    assert ids('responsive:yes privilege:redact basis:"work product" notes:couns* codedby:RAE') == "pipe1"
    assert ids("Responsive:no") == "pipe2"
    assert len(ids("pipeline NOT Responsive:*").split()) == 8


def test_only_supervisors_search_by_score(review, ids):
    run_round(review)
    assert "pipe0" in ids("score:>50") and "golf0" in ids('"score Leaks":<50')
    with pytest.raises(BadQuery, match="no field"):
        ids("score:>0", supervises=False)


def test_changes_are_taken_in_and_a_withdrawn_document_leaves_no_word_behind(matter, add_texts, ids):
    add_texts(a="first draft", b="unmentionable", c="third")
    with writing(matter, None) as write:
        document = Document.objects.get(identifier="a")
        revise_document(write, document, replace(content_of(document), text="final"), why="test")
        withdraw_documents(write, [1])
    build_derived(matter, silent)
    assert [ids(query) for query in ("draft", "final", "NOT final")] == ["", "a", "c"]
    assert not any(b"unmentionable" in path.read_bytes() for path in index_folder(matter).iterdir())


def test_small_loads_do_not_pile_up_segments(matter, add_texts, ids):
    for n in range(15):
        add_texts(**{f"d{n}": "word"})
    assert len(ids("word").split()) == 15
    assert len(read_manifest(index_folder(matter)).segments) == 4


@pytest.mark.parametrize("damage", ["cut", "lost"])
def test_a_damaged_index_answers_nothing_until_it_is_made_again(matter, add_texts, ids, damage):
    add_texts(a="word")
    if damage == "lost":
        shutil.rmtree(index_folder(matter))
    else:
        next(index_folder(matter).glob("*.segment")).write_bytes(b"")
    with pytest.raises(Refusal, match="being brought up to date"):
        ids("word")
    run_job(matter.jobs.get())
    assert ids("word") == "a"


@pytest.mark.parametrize(("options", "printed"), [([], "A-9\nA-10\n"), (["--count"], "2\n")])
def test_the_command_prints_ids_or_a_count(mail, options, printed):
    call_command("search", "acme", "caps", *options, stdout=(out := StringIO()))
    assert out.getvalue() == printed
