"""`ferrypilot`, with an adviser that raises or stalls once a file of that name is in $SABOTAGE."""

import os
import time
from pathlib import Path

from onboard.advice.adviser import Adviser
from onboard.cli import main

FOLDER = Path(os.environ["SABOTAGE"])
advise = Adviser.advise


def sabotaged(*arguments, **options):
    if (FOLDER / "raise").exists():
        raise ZeroDivisionError
    while (FOLDER / "stall").exists():
        (FOLDER / "stalled").touch()
        time.sleep(0.02)
    return advise(*arguments, **options)


Adviser.advise = sabotaged
main()
