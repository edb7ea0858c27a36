from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from apps.matters.audit import chain_faults, keep_head
from apps.matters.models import Counters
from apps.matters.writes import writing

# The head is written once a transaction commits.
pytestmark = pytest.mark.django_db(transaction=True)


def record(matter, count=1):
    for n in range(count):
        with writing(matter, None) as write:
            write.audit("noted", n=n, text="naïve \0 \U0001f4ce", share=0.1)


@pytest.fixture
def last(matter):
    """The position of the newest entry, in a sound chain."""
    record(matter, 5)
    assert faults(matter) == ""
    return matter.audit_entries.count()


def faults(matter):
    return "\n".join(chain_faults(matter))


def cut_after(matter, position):
    """As a careful forger would, with the counter wound back to match."""
    matter.audit_entries.filter(position__gt=position).delete()
    Counters.objects.update(audit=position, audit_hash=matter.audit_entries.get(position=position).hash)


@pytest.mark.parametrize(
    "edit", [{"actor": "ada"}, {"event": "other"}, {"details_json": "{}"}, {"at": "2020-01-01T00:00Z"}, {"hash": "0"}]
)
def test_an_edited_entry_is_named(matter, last, edit):
    matter.audit_entries.filter(position=last - 2).update(**edit)
    assert faults(matter).startswith(f"Audit entry {last - 2} (")


@pytest.mark.parametrize("position", [1, 3])
def test_a_deleted_entry_is_named(matter, last, position):
    matter.audit_entries.filter(position=position).delete()
    assert faults(matter) == f"Audit entries are missing from {position} to {position}."


def test_a_cut_tail_shows(matter, last):
    cut_after(matter, last - 2)
    assert f"missing from {last - 1} to {last}" in faults(matter)


@pytest.mark.parametrize("later_entries", [2, 3, 10])
def test_a_cut_still_shows_after_work_has_gone_on(matter, last, later_entries):
    cut_after(matter, last - 2)
    record(matter, later_entries)
    assert faults(matter) == f"Audit entry {last} does not match the head kept in the data folder."


def test_a_lost_head_shows(matter, last):
    (matter.folder / "audit-head").unlink()
    assert "head is missing" in faults(matter)


def test_a_head_left_behind_by_a_crash_is_no_fault(matter, last):
    head = matter.folder / "audit-head"
    behind = head.read_text()
    record(matter, 2)
    head.write_text(behind)
    assert faults(matter) == ""
    record(matter)
    assert faults(matter) == ""


def test_a_head_that_arrives_late_does_not_replace_a_newer_one(matter, last):
    earlier, late = matter.audit_entries.filter(position__lte=2).order_by("position").values_list("position", "hash")
    keep_head(matter, earlier, late)
    cut_after(matter, 2)
    assert f"missing from 3 to {last}" in faults(matter)


def test_a_write_that_fails_leaves_no_entry(matter, last):
    with pytest.raises(ZeroDivisionError), writing(matter, None) as write:
        write.audit("never")
        raise ZeroDivisionError
    record(matter)
    assert (faults(matter), matter.audit_entries.count()) == ("", last + 1)


def test_writers_at_once_make_one_chain(matter, last):
    def write(_):
        record(matter, 10)
        connection.close()

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(write, range(4)))
    assert (faults(matter), matter.audit_entries.count()) == ("", last + 40)
