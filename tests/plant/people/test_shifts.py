from datetime import UTC, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest

from plant.people.shifts import is_running, weekdays

DETROIT = ZoneInfo("America/Detroit")


@pytest.mark.parametrize(("evening", "hours"), [((2027, 3, 13), 7), ((2027, 11, 6), 9), ((2027, 6, 1), 8)])
def test_a_night_shift_is_as_long_as_the_night(evening, hours):
    noon = datetime(*evening, 12, tzinfo=DETROIT).astimezone(UTC)
    moments = [(noon + timedelta(hours=hour)).astimezone(DETROIT) for hour in range(24)]
    assert sum(is_running(time(22), time(6), "Mon-Sun", moment) for moment in moments) == hours


def test_a_night_belongs_to_the_day_on_which_it_starts():
    saturday, monday = (datetime(2027, 1, day, 3, tzinfo=DETROIT) for day in (2, 4))
    assert [is_running(time(22), time(6), "Mon-Fri", moment) for moment in (saturday, monday)] == [True, False]


@pytest.mark.parametrize(
    ("text", "days"),
    [("Mon-Fri", {0, 1, 2, 3, 4}), ("sat, SUN", {5, 6}), ("Friday to Monday", {4, 5, 6, 0}), ("Tu/Th", {1, 3})],
)
def test_days_as_people_write_them(text, days):
    assert weekdays(text) == days


def test_a_certificate_is_good_until_midnight_in_the_plant(plant):
    (card,) = plant.api["auditor"].read("certificates/", worker="W-17", qualification="lockout")
    today = plant.clock.time.astimezone(DETROIT).date()
    plant.api["officer"].edit(f"certificates/{card['id']}/", expires_on=str(today))
    plant.clock.time = datetime.combine(today, time(23, 59), DETROIT)
    assert "lockout" in plant.api["auditor"].read("workers/W-17/")["qualifications"]
    plant.clock.advance(60)
    assert "lockout" not in plant.api["auditor"].read("workers/W-17/")["qualifications"]
