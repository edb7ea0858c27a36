import csv
import io
import json

import pytest
from django.core.management import CommandError, call_command

from apps.ingest.loads import load_paths
from apps.matters.matters import create_matter
from tests.ingest.samples import PDF, exported, jsonl, put


def export(*arguments):
    out = io.StringIO(newline="")
    call_command("export", *arguments, stdout=out)
    return out.getvalue()


def test_each_document_is_one_line_exceptions_included_and_the_export_is_audited(matter, tmp_path):
    put(tmp_path, {"a": "one\u2028two\nthree".encode(), "b": PDF})
    load_paths(matter, [tmp_path])
    load_paths(create_matter(name="Other"), [tmp_path])
    records = [json.loads(line) for line in export("acme", "--format", "jsonl").splitlines()]
    assert [(r["text"], r["exception"]) for r in records] == [
        ("one\u2028two\nthree", None),
        ("", "corrupt: the PDF is damaged or cut short"),
    ]
    assert matter.audit_entries.latest("position").event == "documents.exported"


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t1"])
def test_csv_cells_cannot_be_formulas(matter, tmp_path, text):
    load_paths(matter, [put(tmp_path, {"t.jsonl": jsonl({"id": "=id", "custodian": "@ann", "text": text})})])
    [row] = csv.DictReader(io.StringIO(export("acme", "--format", "csv"), newline=""))
    assert (row["id"], row["custodians"], row["text"]) == ("'=id", "'@ann", f"'{text}")


def test_an_export_does_not_query_for_each_document(matter, tmp_path, django_assert_max_num_queries):
    load_paths(matter, [put(tmp_path, {"t.jsonl": jsonl(*[{"text": "words"}] * 200)})])
    with django_assert_max_num_queries(9):
        assert len(exported(matter)) == 200


def test_an_unknown_matter_is_one_clear_line(db):
    with pytest.raises(CommandError, match="no matter named 'absent'"):
        export("absent")
