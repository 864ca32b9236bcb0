from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from onboard.feeds.framing import MAX_LINE_BYTES, MAX_NUMBERED, Framer, Senders
from onboard.feeds.wrappers import unwrap

A, B = b"$HEHDT,1.0,T*2E", b"!AIVDM,1,1,,A,15M67FC000G?ufbE`FepT@3n00Sa,0*5F"


@given(st.sampled_from([b"\r\n", b"\n", b"\r"]), st.lists(st.integers(0, 200), max_size=8))
def test_lines_do_not_depend_on_where_a_stream_is_cut(end, cuts):
    data, framer = end.join([A, B, A, b""]), Framer()
    edges = [0, *sorted(cuts), 200]
    found = [
        line for n in range(len(cuts) + 1) for line in framer.lines(data[edges[n] : edges[n + 1]])
    ]
    assert found == [A, B, A]


@given(st.lists(st.binary(max_size=50).map(lambda data: data * 60), max_size=6), st.booleans())
def test_noise_is_bounded_and_spoils_no_later_line(chunks, datagrams):
    framer = Framer()
    frame = framer.datagram_lines if datagrams else framer.lines
    found = [line for chunk in [*chunks, b"\r\n" + A + b"\r\n"] for line in frame(chunk)]
    assert found[-1] == A
    assert all(0 < len(line) <= MAX_LINE_BYTES for line in found)


def test_an_endless_line_is_passed_on_in_pieces():
    assert Framer().lines(b"x" * (3 * MAX_LINE_BYTES + 5)) == [b"x" * MAX_LINE_BYTES] * 3


def test_a_datagram_needs_no_line_end():
    assert Framer().datagram_lines(A) == [A]
    assert Framer().datagram_lines(A + b"\0") == [A]


def test_a_lost_datagram_does_not_join_two_sentences():
    framer = Framer()
    assert framer.datagram_lines(B[:20]) == []
    assert framer.datagram_lines(A + b"\r\n") == [B[:20], A]


@given(st.integers(0, 70))
def test_an_iec_61162_450_sentence_across_two_datagrams(cut):
    tagged, framer = b"\\s:AI0001,n:1*2B\\" + B, Framer()
    first, second = b"UdPbC\0" + tagged[:cut], tagged[cut:] + b"\r\n"
    assert framer.datagram_lines(first) + framer.datagram_lines(second) == [tagged]


def test_senders_are_framed_and_numbered_apart():
    senders = Senders()
    assert senders.lines("ais", B[:20], 0) == (1, [])
    assert senders.lines("gyro", A[:5], 0)[1] == []
    assert senders.lines("ais", B[20:], 0) == (1, [B])
    assert senders.lines("gyro", A[5:], 0) == (2, [A])
    assert senders.lines("gyro restarted", A, 60) == (1, [A])


def test_a_program_that_opens_a_socket_for_each_datagram_is_one_sender():
    senders = Senders()
    assert {senders.lines(port, A, 0)[0] for port in range(1000)} == {1}


def test_numbers_are_bounded():
    senders = Senders()
    assert max(senders.lines(port // 2, A, 0)[0] for port in range(1000)) == MAX_NUMBERED


@given(st.lists(st.integers(0, 200), max_size=8))
def test_sentences_with_no_line_ends_are_parted(cuts):
    tagged, framer, edges = b"\\s:AI0001,n:1*2B\\" + B, Framer(), [0, *sorted(cuts), 200]
    data = A + tagged + B + A
    found = [line for start, end in pairwise(edges) for line in framer.lines(data[start:end])]
    assert found == [A, tagged, B, A]


@pytest.mark.parametrize("noise", [b"\0", b"\x80x\xf8"])
def test_noise_with_no_line_end_is_passed_on_at_once(noise):
    (raw,) = Framer().lines(noise * 10)
    assert unwrap(raw.decode("latin-1"), "port")
