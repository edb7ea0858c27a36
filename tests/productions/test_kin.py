import pytest
from django.db import connection
from pyroaring import BitMap

from apps.productions.checks.kin import rows_of


@pytest.mark.django_db(transaction=True)
def test_a_job_can_record_its_progress_between_texts_while_others_write(matter, add_texts):
    add_texts(**{f"memo{n}": f"text {n}" for n in range(120)})
    rows = rows_of(matter, BitMap(range(120)), "text__content")
    assert next(rows) == (0, "text 0")
    other = connection.copy()
    with other.cursor() as cursor:
        cursor.execute("UPDATE matters_matter SET name = 'Renamed'")
    other.close()
    matter.save(update_fields=["name"])
    assert list(rows) == [(n, f"text {n}") for n in range(1, 120)]
