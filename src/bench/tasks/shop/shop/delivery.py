"""When a parcel arrives. Carriers work from Monday to Friday."""

from datetime import date, timedelta


def arrival(sent: date, working_days: int) -> date:
    day = sent
    while working_days > 0:
        day += timedelta(days=1)
        if day.weekday() != 6:
            working_days -= 1
    return day
