from datetime import UTC, datetime

import pytest

from onboard.errors import UserError
from onboard.replay.window import Window
from onboard.text import utc

FIRST_S = datetime(2026, 6, 1, 22, tzinfo=UTC).timestamp()


@pytest.mark.parametrize(
    ("start", "end", "span"),
    [
        ("2026-06-02", "2026-06-02", "2026-06-02 00:00:00 2026-06-03 00:00:00"),
        ("2026-06-02 06:00 UTC", "9:30", "2026-06-02 06:00:00 2026-06-02 09:30:00"),
        ("2026-06-02T06:00-04:00", "11:00Z", "2026-06-02 10:00:00 2026-06-02 11:00:00"),
        ("23:00", "01:00", "2026-06-01 23:00:00 2026-06-02 01:00:00"),
        ("06:00", "07:00", "2026-06-02 06:00:00 2026-06-02 07:00:00"),
    ],
)
def test_times_as_people_type_them(start, end, span):
    window = Window.read(start, end).dated(FIRST_S)
    assert f"{utc(window.start_s)} {utc(window.end_s)}" == span


@pytest.mark.parametrize(
    ("start", "end"),
    [("01/06/2026", None), ("", None), (":", None), (None, "25:00"), ("2026-06-03", "2026-06-01")],
)
def test_what_cannot_be_read_is_refused(start, end):
    with pytest.raises(UserError, match=r"--from|--to"):
        Window.read(start, end)
