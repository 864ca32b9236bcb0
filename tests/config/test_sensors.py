import pytest
from pydantic import TypeAdapter, ValidationError

from onboard.config.sensors import Input, Inputs


def test_a_url_gives_its_parts_and_a_name():
    serial = Input(url="serial:///dev/ttyUSB0?baud=4800")
    assert (serial.name, serial.device, serial.baud) == ("ttyUSB0", "/dev/ttyUSB0", 4800)
    udp = Input(url="udp://239.192.0.2:60002?interface=eth1")
    assert (udp.name, udp.port, udp.interface) == ("udp 239.192.0.2:60002", 60002, "eth1")
    assert Input(url="tcp://ais.example:4001", name="AIS").name == "AIS"


@pytest.mark.parametrize(
    "url",
    [
        *("/dev/ttyUSB0", "serial://dev/ttyUSB0", "serial:///dev/ttyS0?baud=fast", "tcp://:4001"),
        *("udp://0.0.0.0", "udp://0.0.0.0:99999", "udp://0.0.0.0:1?baud=4800", "http://a:80"),
    ],
)
def test_a_url_that_cannot_be_opened_is_refused(url):
    with pytest.raises(ValidationError, match="url"):
        Input(url=url)


def test_inputs_need_different_names():
    with pytest.raises(ValidationError, match="two inputs"):
        TypeAdapter(Inputs).validate_python([{"url": "udp://:1"}] * 2)
