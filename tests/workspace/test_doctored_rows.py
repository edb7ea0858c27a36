"""Edits by raw SQL, as someone with the database's password would make them."""

import re
from contextlib import contextmanager

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.db import connection, transaction

from apps.coding.ledger import ledger_faults
from apps.matters import audit
from apps.matters.jobs import run_job
from apps.matters.matters import create_matter
from apps.matters.models import Job

DECISIONS, ENTRIES, COUNTERS = "coding_decision", "matters_auditentry", "matters_counters"


@pytest.fixture
def doctored(matter, review, desk, supervisor, django_capture_on_commit_callbacks):
    """Decisions 1 and 14 were read, 2 to 11 made in bulk, and 12 and 13 imported. Each doctoring is undone."""
    sam = desk(supervisor)
    sam.decide("golf0")
    bulk = f"{sam.matter_url}bulk-actions/"
    action = sam.client.post(bulk, {"q": "pipeline", "values": {"Responsive": True}}).json()["id"]
    run_job(Job.objects.get(pk=sam.client.post(f"{bulk}{action}/start/").json()["job"]["id"]))
    file = SimpleUploadedFile("coding.csv", b"id,Responsive\ntax0,yes\ntax1,yes\n")
    run_job(Job.objects.get(pk=sam.client.post(f"{sam.matter_url}imports/", {"file": file}, "multipart").json()["id"]))
    with django_capture_on_commit_callbacks(execute=True):
        sam.decide("golf1")
    assert matter.decisions.count() == 14

    @contextmanager
    def running(*statements):
        with transaction.atomic(), connection.cursor() as cursor:
            for statement in statements:
                cursor.execute(statement)
                assert cursor.rowcount, statement
            yield "\n".join([*audit.chain_faults(matter), *ledger_faults(matter)])
            transaction.set_rollback(True)

    with running() as faults:
        assert faults == ""
    return running


def test_each_column_of_each_kind_of_decision_is_sealed(matter, doctored, reviewer):
    other = create_matter(name="Other", slug="other")
    edits = {
        "id": ["id + 1000"],
        "matter_id": [other.pk],
        "position": ["position + 100"],
        "field_id": [matter.fields.last().pk],
        "number": [59],
        "value": ["'false'", "NULL", "'1'"],
        "undoes": [1],
        "level": [3],
        "how": ["'propagated'"],
        "purpose": ["'blind'"],
        "author_id": [reviewer.pk],
        "made_at": [
            "'2020-01-01 00:00:00'",
            "'2020-13-45 00:00:00'" if connection.vendor == "sqlite" else "'infinity'",
        ],
        "queue": ["'elsewhere'"],
        "request_version": [7],
        "key": ["'another'"],
    }
    assert set(edits) == {field.column for field in matter.decisions.model._meta.fields}
    changes = [f'UPDATE {DECISIONS} SET "{column}" = {new}' for column, each in edits.items() for new in each]
    for position in (1, 6, 13, 14):
        for change in [*changes, f"DELETE FROM {DECISIONS}"]:
            with doctored(f"{change} WHERE position = {position}") as faults:
                named = re.findall(
                    r"Decision (\d+) was altered" if '"id"' not in change else r"\(decision (\d+)", faults
                )
                assert named == [str(position)], (change, faults)


def test_each_column_of_an_entry_is_sealed(matter, doctored):
    last, other = matter.audit_entries.count(), create_matter(name="Other", slug="other")
    edits = ["actor = 'eve'", "event = 'noted'", "details_json = 'nonsense'", "details_json = '[]'", "hash = 'f'"]
    edits += ["at = '2020-01-01 00:00:00'", "document = 'golf9'", "position = position + 100"]
    edits += [f"matter_id = {other.pk}, position = position + 100"]
    for position in (1, matter.audit_entries.get(event="decisions.bulk_coded").position, last):
        for change in [*(f"UPDATE {ENTRIES} SET {edit}" for edit in edits), f"DELETE FROM {ENTRIES}"]:
            with doctored(f"{change} WHERE position = {position} AND matter_id = {matter.pk}") as faults:
                assert re.search(rf"Audit entry {position} \(|missing from {position} to", faults), (change, faults)
    with doctored("DELETE FROM matters_mention WHERE number = 3") as faults:
        assert "(decisions.bulk_coded) was altered: it is filed under other documents" in faults


def test_counters_that_are_doctored_to_match_hide_nothing(matter, doctored, capsys):
    last = matter.audit_entries.count()
    cut = ["DELETE FROM coding_coding WHERE changed = 14", f"DELETE FROM {DECISIONS} WHERE position = 14"]
    cut += [f"UPDATE {COUNTERS} SET ledger = 13"]
    with doctored(*cut) as faults:
        assert "Decision 14 was altered or deleted" in faults
    newest = f"audit_hash = (SELECT hash FROM {ENTRIES} ORDER BY position DESC LIMIT 1)"
    cut += [f"DELETE FROM {ENTRIES} WHERE position = {last}", f"UPDATE {COUNTERS} SET audit = audit - 1, {newest}"]
    with doctored(*cut) as faults:
        assert f"missing from {last} to {last}" in faults
        assert "Decision 14 was deleted" in faults

    *_, before, link = audit.links(matter, last)
    forged = audit._hash(before.hash, link._replace(actor="eve"))
    rewrite = f"UPDATE {ENTRIES} SET actor = 'eve', hash = '{forged}' WHERE position = {last}"
    with doctored(rewrite, f"UPDATE {COUNTERS} SET {newest}") as faults:
        assert faults == f"Audit entry {last} does not match the head kept in the data folder."

    columns = 'matter_id, field_id, number, value, level, how, purpose, made_at, queue, "key"'
    add = f"INSERT INTO {DECISIONS} (position, {columns}) SELECT 15, {columns} FROM {DECISIONS} WHERE position = 1"
    with doctored(add) as faults:
        assert faults == "Decision 15 has no audit entry."

    with doctored(
        f"UPDATE {ENTRIES} SET details_json = '{{' WHERE event = 'job.done'",
        f"UPDATE {ENTRIES} SET event = 'seed.added' WHERE position = {last}",
    ):
        with pytest.raises(CommandError, match="faults"):
            call_command("verify", "acme")
        assert f"Audit entry {last} (seed.added) was altered." in capsys.readouterr().out
        assert matter.audit_entries.count() == last
