import gzip
import io

import pytest
from django.core.management import call_command

from apps.documents.models import Document
from apps.ingest.core.items import BATCH_ITEMS
from apps.ingest.loads import load_paths
from apps.matters.errors import Refusal
from tests.ingest.samples import exported, jsonl, outcomes, put


@pytest.fixture
def load(matter, tmp_path):
    return lambda name, data, **options: load_paths(matter, [put(tmp_path, {name: data})], **options)


def test_usual_column_names_are_understood_and_other_columns_kept(matter, load):
    load("t.CSV", b"Doc ID,EMAIL_FROM,Title,Date Sent,Custodian,Body,Pages\nA-1,ann,Hi,2024-03-05,Ann,Hello,3\n")
    [document] = exported(matter)
    assert [document[name] for name in ("id", "from", "subject", "date", "custodians", "text", "metadata")] == [
        *("A-1", "ann", "Hi", "2024-03-05T00:00:00+00:00", ["Ann"], "Hello", {"Pages": "3"})
    ]


def test_rows_are_never_merged(load):
    rows = [{"id": "a", "text": "same"}, {"id": "b", "text": "same"}, {"text": "same"}, {"text": "same"}]
    assert outcomes(load("t.jsonl.gz", gzip.compress(jsonl(*rows)))) == {"documents": 4}
    assert outcomes(load("t.jsonl.gz", gzip.compress(jsonl(*rows)))) == {"already_loaded": 4}


def test_a_taken_id_is_skipped_for_the_same_row_and_reported_for_another(matter, load):
    load("one.jsonl", jsonl({"id": "a", "text": "first"}, {"id": "b", "text": "second"}))
    later = load("two.csv", b"id,text\na,first\nb,changed\nc,third\nc,again\n")
    assert outcomes(later) == {"documents": 1, "already_loaded": 1, "rejected": 2}
    assert [problem.source[-9:] for problem in later.problems.all()] == ["two.csv:3", "two.csv:5"]
    assert [d["text"] for d in exported(matter)] == ["first", "second", "third"]


def test_a_made_identifier_steps_aside_for_a_tables(matter, load):
    load("t.jsonl", jsonl({"text": "a"}, {"id": "RP-0000001", "text": "b"}, {"id": "RP-0000004", "text": "c"}))
    load("memo", b"memo")
    assert [d["id"] for d in exported(matter)] == ["RP-0000001-1", "RP-0000001", "RP-0000004", "RP-0000004-1"]


def test_nul_and_lone_surrogates_are_stored_harmlessly(matter, load):
    done = load("t.jsonl", jsonl({"text": "a\0b\ud800", "x\0": "\udfff\0"}, {"id": "a\0", "text": "b"}))
    assert outcomes(done) == {"documents": 1, "rejected": 1}
    assert [(d["text"], d["metadata"]) for d in exported(matter)] == [("a b\ufffd", {"x ": "\ufffd "})]


def test_a_row_without_words_is_loaded_with_a_warning_and_not_ranked(matter, load):
    done = load("t.jsonl", jsonl({"id": "a", "text": " - "}, {"id": "b", "subject": "Words", "text": ""}))
    assert list(Document.objects.of(matter).values_list("rankable", flat=True)) == [False, True]
    assert [(problem.kind, problem.document.identifier) for problem in done.problems.all()] == [("warning", "a")]


def test_an_ambiguous_date_is_asked_about_before_anything_is_loaded(matter, load):
    with pytest.raises(Refusal, match="Line 2: The date '01/02/2024' could be day-first"):
        load("t.csv", b"text,date\na,01/02/2024\n")
    load("t.csv", b"text,date\na,01/02/2024\n", dates="month-first")
    assert [d["date"][:10] for d in exported(matter)] == ["2024-01-02"]


def test_one_clear_date_settles_its_column_and_a_non_date_is_kept_as_written(matter, load):
    load("t.csv", b"text,date\na,01/02/2024\nb,31/01/2024\nc,spring\n")
    assert [(d["date"] and d["date"][:10], d["metadata"]) for d in exported(matter)] == [
        *(("2024-02-01", {}), ("2024-01-31", {}), (None, {"date as written": "spring"}))
    ]


@pytest.mark.parametrize(("name", "data"), [("t.csv", b"id,words\n1,a\n"), ("t.jsonl", jsonl({"words": "a"}))])
def test_a_table_with_no_text_column_is_refused(load, name, data):
    with pytest.raises(Refusal, match="needs a column named text"):
        load(name, data)


def test_a_table_that_is_cut_short_says_so(load):
    data = gzip.compress(jsonl(*({"id": number, "text": f"row {number}"} for number in range(3000))))
    done = load("t.jsonl.gz", data[: len(data) // 2])
    assert done.documents > 0
    assert "cannot be read from here on" in done.problems.get().reason


def test_resuming_counts_each_rejected_and_repeated_row_once(matter, load):
    rows = [{"id": number, "text": "words"} for number in (0, *range(BATCH_ITEMS))]
    data = b"not json\n" + jsonl(*rows)

    def press_control_c(stage, done, total=None, failed=0):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        load("t.jsonl", data, progress=press_control_c)
    done = load("t.jsonl", data)
    assert outcomes(done) == {"documents": BATCH_ITEMS, "already_loaded": 1, "rejected": 1}
    assert done.problems.count() == 1


def test_the_command_makes_the_matter_and_reports_bad_rows_without_failing(db, tmp_path):
    path, out = put(tmp_path, {"t.jsonl": jsonl({"text": "a"}) + b"7\n"}), io.StringIO()
    call_command("load", "new", str(path), stdout=out)
    assert out.getvalue().splitlines() == [
        f"rejected: {path}:2: It is not a JSON object: write one whole {{…}} a line.",
        "2 files and rows = 1 readable + 0 duplicates + 0 exceptions + 1 rejected",
    ]


def test_a_row_can_name_several_custodians(matter, load):
    data = jsonl({"id": "a", "text": "x", "custodians": ["Lee, Ann", "Bob"]}, {"text": "y", "custodian": "Cy; Bob;"})
    load("t.jsonl", data)
    assert outcomes(load("t.jsonl", data)) == {"already_loaded": 2}
    assert [d["custodians"] for d in exported(matter)] == [["Bob", "Lee, Ann"], ["Bob", "Cy"]]


def test_a_missing_text_and_a_spreadsheets_day_number_are_pointed_out(load):
    done = load("t.jsonl", jsonl({"text": "a", "date": 45322}, {"subject": "Hi", "txt": "b"}))
    day_number, no_text = (problem.reason for problem in done.problems.all())
    assert "format the column as dates" in day_number
    assert "has no text" in no_text


def test_a_json_array_is_refused_as_such(load):
    with pytest.raises(Refusal, match="JSON array"):
        load("t.jsonl", b'[\n{"text": "a"},\n{"text": "b"},\n]')


def test_characters_that_bulk_inserts_escape_come_back_unchanged(matter, load):
    texts = ["\\N", "\\.", "a\n\\.\nb", "\t\r\n\\", "\\x00 \\t %s '\"", "\x08\x0b\x0c\x1a é 😀", ""]
    load("t.jsonl", jsonl(*({"text": text, "note": f"<{text}"} for text in texts)))
    assert [(d["text"], d["metadata"]["note"]) for d in exported(matter)] == [(text, f"<{text}") for text in texts]
