import asyncio
import gzip
import re
import shutil
import signal
import socket
import subprocess
import urllib.request
from contextlib import suppress

from onboard.commands import demo_crossing
from tests.support.service import FERRYPILOT, HOST, Subscriber


def test_from_any_folder_with_the_usual_ports_taken(tmp_path, keep):
    for port in (1883, 8080):
        with suppress(OSError):  # then something else has taken it for us
            keep(socket.create_server((HOST, port)))
    demo = subprocess.Popen(
        [*FERRYPILOT, "demo", "--no-browser"],
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    try:
        shown = ""
        while not re.search(r"advising +(Port|Starboard|Steady)", shown):
            shown += (line := demo.stdout.readline())
            assert line, shown
        heard = keep(Subscriber(int(re.search(r" -p (\d+) ", shown)[1])))
        assert heard.next("advice", bool)["advice"]["text"]
        assert heard.next("targets", lambda targets: len(targets) > 10)
        assert urllib.request.urlopen(re.search(r"http\S+", shown)[0]).status == 200
        demo.send_signal(signal.SIGINT)
        assert "Traceback" not in demo.communicate(timeout=60)[0]
        assert demo.returncode == 0
    finally:
        demo.kill()
    assert not list(tmp_path.iterdir())


def test_it_ends_with_the_crossing(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(demo_crossing, "start_log", lambda level: None)
    log = shutil.copytree(demo_crossing.FOLDER, tmp_path / "demo") / "crossing.nmea.gz"
    log.write_bytes(gzip.compress(b"\n".join(gzip.decompress(log.read_bytes()).split()[:40])))
    asyncio.run(demo_crossing.run_demo(log.parent, browser=False))
    assert "The crossing is over." in capsys.readouterr().out
