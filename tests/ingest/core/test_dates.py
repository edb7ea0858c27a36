from datetime import UTC, date, datetime
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from apps.ingest.core.dates import AmbiguousDate, DateOrder, parse_date


@given(st.dates(date(1900, 1, 1), date(2100, 1, 1)), st.sampled_from(["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y 10:30"]))
def test_a_numeric_date_is_read_rightly_or_asked_about(day, form):
    order = DateOrder.DAY_FIRST if form.startswith("%d") else DateOrder.MONTH_FIRST
    written = day.strftime(form)
    assert parse_date(written, order, UTC).date() == day
    if day.day <= 12 and day.day != day.month:
        with pytest.raises(AmbiguousDate):
            parse_date(written, None, UTC)
    else:
        assert parse_date(written, None, UTC).date() == day


@pytest.mark.parametrize(
    "written", ["2024-03-05T14:30:00Z", "2024/03/05 09:30", "5 Mar 2024 06:30 PST", "March 5, 2024 9:30 AM"]
)
def test_times_are_kept_in_utc_and_one_without_a_zone_is_the_matters(written):
    when = parse_date(written, DateOrder.DAY_FIRST, ZoneInfo("America/New_York"))
    assert when == datetime(2024, 3, 5, 14, 30, tzinfo=UTC)


@pytest.mark.parametrize("written", ["March 2024", "10:30", "45322", "soon", "0001-01-01", "5 Mar 2024 10:00 IST"])
def test_what_is_not_a_whole_date_is_not_completed(written):
    assert parse_date(written, None, UTC) is None


@pytest.mark.parametrize("written", ["1701011200", "1701011200.5", "1701011200000"])
def test_unix_times_are_read_in_seconds_or_milliseconds(written):
    assert parse_date(written, None, ZoneInfo("Asia/Tokyo")) == datetime(2023, 11, 26, 15, 6, 40, tzinfo=UTC)
