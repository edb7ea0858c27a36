from datetime import UTC, datetime

import pytest

from apps.search.core.ranges import dates


@pytest.mark.parametrize(
    ("typed", "start", "end"),
    [
        ("2000-2001", "2000-01-01", "2002-01-01"),
        ("2001-05-14-2001-06-01", "2001-05-14", "2001-06-02"),
        ("20010514", "2001-05-14", "2001-05-15"),
        ("May 14, 2001 3:30 pm", "2001-05-14T15:30", "2001-05-14T15:31"),
        ("2001-05-14T10:00-05:00", "2001-05-14T15:00", "2001-05-14T15:01"),
    ],
)
def test_dates_are_read_as_written(typed, start, end):
    assert dates(typed, UTC) == tuple(datetime.fromisoformat(at).replace(tzinfo=UTC).timestamp() for at in (start, end))


@pytest.mark.parametrize("typed", ["May 14-16, 2001", "2001-05-14-16", "200105", "2001,2002", "2001-05-14 10:00 EST"])
def test_no_part_of_a_date_is_dropped_or_guessed_at(typed):
    with pytest.raises(ValueError, match="is not a date"):
        dates(typed, UTC)
