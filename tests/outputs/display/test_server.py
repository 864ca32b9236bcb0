"""The display's HTTP interface and its guards."""

import json
import logging
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from aiohttp import web
from aiohttp.test_utils import make_mocked_request

from onboard.config import checked
from onboard.config.display import Display
from onboard.errors import UserError
from onboard.events import VALID_FOR_S, Command
from onboard.outputs.display.access import Access

TOKEN = "correct-horse-battery"
TAKE_OVER = '{"name": "take_over"}'


def ask(served, path, body=None, **headers):
    headers = {"Content-Type": "application/json"} | {
        name.replace("_", "-"): value for name, value in headers.items()
    }
    with closing(HTTPConnection(urlsplit(served.url).netloc, timeout=60)) as link:
        link.request("GET" if body is None else "POST", path, body, headers)
        answer = link.getresponse()
        return answer.status, answer.read().decode(), answer.headers


def live(served, seen=""):
    return json.loads(ask(served, f"/api/live?seen={seen}")[1])


@pytest.fixture
def token_file(tmp_path):
    (path := tmp_path / "token").write_text(f"\ufeff{TOKEN}\r\n")
    return path


def test_a_waiting_page_gets_the_next_slice_and_a_late_one_only_the_newest(station):
    served = station()
    assert live(served)["record"] is None
    served.publish(served.advance(2))
    seen = live(served)["edition"]
    assert live(served, seen)["record"] is None  # nothing new: only a sign of life

    second = served.advance()
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(live, served, seen)
        served.publish(second)
        assert waiting.result()["record"]["time"] == second.record["time"]
    for _ in range(3):
        served.publish(newest := served.advance())
    assert live(served, seen)["record"]["time"] == newest.record["time"]


def test_a_slice_lives_no_longer_for_being_late_or_published_again(station):
    served = station()
    served.publish(item := served.advance(2), late_s=4)
    served.publish(item)
    assert live(served)["expires_in_s"] <= VALID_FOR_S - 4
    served.publish(served.advance(), late_s=VALID_FOR_S)
    answer = live(served)
    assert (answer["record"], answer["why"], answer["expires_in_s"]) == (None, None, 0)
    assert ask(served, "/api/trial?course_deg=0&speed_kn=8")[1] == "null"


def test_pages_that_never_read_hold_up_neither_slices_nor_other_pages_nor_the_stop(station):
    served = station()
    address = urlsplit(served.url)
    served.publish(served.advance(2), padding="x" * 8_000_000)  # more than a socket's buffers hold
    with socket.create_connection((address.hostname, address.port)) as deaf:
        deaf.sendall(f"GET /api/live HTTP/1.1\r\nHost: {address.netloc}\r\n\r\n".encode())
        assert deaf.recv(12) == b"HTTP/1.1 200"
        served.publish(newest := served.advance())
        assert live(served)["record"]["time"] == newest.record["time"]
        served.stop()


def test_a_trial_tells_a_collision_course_from_a_clear_one(station):
    served = station()
    served.publish(served.advance(12))
    holding, stopping = (
        json.loads(ask(served, f"/api/trial?course_deg=0&speed_kn={knots}")[1]) for knots in (8, 0)
    )
    assert (holding["safe"], stopping["safe"]) == (False, True)
    for query in ("course_deg=nan&speed_kn=8", "course_deg=0&speed_kn=-1", "course_deg=north"):
        assert ask(served, f"/api/trial?{query}")[0] == 400


def test_only_well_formed_commands_from_this_site_are_obeyed(station):
    served = station()
    own = served.url.rstrip("/")
    refused = [
        (403, TAKE_OVER, {"Origin": "http://other.example"}),
        (403, TAKE_OVER, {"Origin": "http://127.0.0.1:1"}),
        (403, TAKE_OVER, {"Origin": "null"}),
        (403, TAKE_OVER, {"Host": "other.example", "Origin": "http://other.example"}),
        (403, TAKE_OVER, {"Host": "127.0.0.1.other.example"}),
        (403, TAKE_OVER, {"Host": "192.0.2.7:8080"}),  # beyond loopback, and no token is set
        (415, TAKE_OVER, {"Content_Type": "text/plain"}),
        (400, "take_over", {}),
        (400, '{"name": "economy_weight", "value": NaN}', {}),
        (400, '{"name": "economy_weight", "value": true}', {}),
        (400, '{"name": "resume", "value": "berth:North", "origin": "memory"}', {}),
        (413, f'{{"name": "{"x" * 5000}"}}', {}),
        (422, '{"name": "steer"}', {}),
        (422, '{"name": "destination", "value": "Atlantis"}', {}),
        (422, '{"name": "economy_weight", "value": 2}', {}),
    ]
    for status, body, headers in refused:
        assert ask(served, "/api/command", body, **headers)[0] == status, (body, headers)
    assert ask(served, "/api/command")[0] == 405
    assert served.commands == []

    assert ask(served, "/api/command", TAKE_OVER, Origin=own)[0] == 202
    assert ask(served, "/api/command", '{"name": "economy_weight", "value": 1}')[0] == 202
    assert served.commands == [Command("take_over"), Command("economy_weight", 1.0)]


def test_the_picture_is_refused_to_an_unknown_host_name(station):
    served = station(display_lines='host_names = ["Bridge.Local"]')
    hosts = ("other.example", "bridge.local:8080", "localhost", "[::1]:8080", "bad:port")
    statuses = [ask(served, "/api/live", Host=host)[0] for host in hosts]
    assert statuses[:4] == [403, 200, 200, 200]
    assert statuses[4] in (400, 403)


def test_the_page_may_load_only_its_own_files_and_cannot_be_framed(station):
    status, _, headers = ask(station(), "/")
    assert status == 200
    for rule in ("default-src 'none'", "script-src 'self';", "frame-ancestors 'none'"):
        assert rule in headers["Content-Security-Policy"]


def test_the_token_admits_commands_and_is_never_logged(station, token_file, caplog):
    caplog.set_level(logging.DEBUG)
    served = station(display_lines='token_file = "token"')
    offers = ("", "Bearer wrong", "Bearer naïve", f"Bearer {TOKEN}\x01", f"Bearer {TOKEN}")
    statuses = [
        ask(served, "/api/command", TAKE_OVER, Host="192.0.2.7", Authorization=offer)[0]
        for offer in offers
    ]
    assert statuses == [401, 401, 401, 400, 202]
    assert served.commands == [Command("take_over")]
    assert TOKEN not in caplog.text


def test_another_computer_needs_the_token_whatever_it_calls_this_one(token_file):
    request = make_mocked_request("POST", "/api/command", {"Host": "localhost:8080"})
    access = Access(Display(token_file=token_file))
    access.admit_command(request.clone(remote="127.0.0.1"))
    with pytest.raises(web.HTTPUnauthorized):
        access.admit_command(request.clone(remote="192.0.2.7"))


@pytest.mark.parametrize(
    "content", [None, b"", b"short", b"two words of a long token", b"\xff" * 20]
)
def test_a_token_file_that_protects_nothing_is_refused(tmp_path, content):
    if content is not None:
        (tmp_path / "token").write_bytes(content)
    with pytest.raises(UserError, match=r"display\.token_file"):
        Access(Display(token_file=tmp_path / "token"))


def test_a_port_in_use_is_one_clear_line(station):
    port = urlsplit(station().url).port
    with pytest.raises(UserError, match=f"display.listen: .*{port}: Address already in use"):
        station(port=port)


def test_the_page_listens_on_loopback_unless_told_otherwise():
    assert Display().address == ("127.0.0.1", 8080)
    assert Display(listen="[::1]:80").address == ("::1", 80)


@pytest.mark.parametrize("listen", ["8080", ":8080", "bridge", "http://bridge:80", "bridge:99999"])
def test_a_listen_setting_that_is_no_address_is_refused(listen):
    with pytest.raises(UserError, match="listen: "):
        checked(Display, {"listen": listen}, Path("ferry.toml"))
