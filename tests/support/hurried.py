"""`ferrypilot`, on a clock that each RMC sentence sets, so that minutes pass in moments."""

from onboard.cli import main
from onboard.daemon import Daemon
from onboard.events import Line
from onboard.outputs.display import live
from onboard.service.clock import Clock

START_S = 1_780_324_200
now_s = float(START_S)
take = Daemon.take


def hurried(daemon, event):
    global now_s
    if type(event) is Line:
        if event.text[3:6] == "RMC":
            hours, minutes, seconds = (int(event.text[n : n + 2]) for n in (7, 9, 11))
            now_s = START_S // 86_400 * 86_400 + 3600.0 * hours + 60 * minutes + seconds
        event = event._replace(clock_s=now_s)
    take(daemon, event)


if __name__ == "__main__":
    Daemon.take, Clock.__call__, live.VALID_FOR_S = hurried, lambda _: now_s, 1e6
    main()
