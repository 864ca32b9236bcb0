import re
import signal
import socket
import subprocess
import urllib.request
from contextlib import suppress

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
        while not re.search(r"\d  order ", shown):
            shown += (line := demo.stdout.readline())
            assert line, shown
        heard = keep(Subscriber(int(re.search(r" -p (\d+) ", shown)[1])))
        assert heard.next("advice", bool)["advice"]["text"]
        health = heard.next("health")["health"]
        assert (health["blind"], health["findings"], health["service"]["trainer"]) == (
            None,
            [],
            True,
        )
        assert heard.next("targets", lambda targets: len(targets) > 10)
        assert urllib.request.urlopen(re.search(r"http\S+", shown)[0]).status == 200
        demo.send_signal(signal.SIGINT)
        assert "Traceback" not in demo.communicate(timeout=60)[0]
        assert demo.returncode == 0
    finally:
        demo.kill()
    assert not list(tmp_path.iterdir())
