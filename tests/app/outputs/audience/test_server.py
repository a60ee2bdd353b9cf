import http.client
import json
import socket
import time

import pytest

from app.outputs.audience import board, server
from app.outputs.audience.access import stored_token
from taf_engine.errors import TafError
from taf_engine.events import Committed, Withdrawn
from tests.support.serving import TOKEN


def get(room, path, method="GET", **headers):
    connection = http.client.HTTPConnection("127.0.0.1", room.port, timeout=20)
    connection.request(method, path, headers=headers)
    return connection.getresponse()


def news(response):
    message = json.loads(response.readline().removeprefix(b"data: "))
    response.readline()
    return message


def test_it_listens_on_loopback_until_it_is_shared(room):
    assert room.server._socket.getsockname()[0] == "127.0.0.1"
    assert get(room, "/").status == 200
    room.start(shared=True)
    assert room.server._socket.getsockname()[0] == "0.0.0.0"


@pytest.mark.parametrize("path", ["/", "/obs", "/feed"])
def test_when_shared_a_request_needs_the_token(room, path):
    room.start(shared=True)
    assert [
        get(room, path + query).status for query in ("", "?t=", "?t=wrong", "?t=%FF%C3%A9")
    ] == [403] * 4
    assert get(room, f"{path}?t={TOKEN}").status == 200


def test_the_page_gives_the_token_only_to_those_who_have_it(room):
    assert TOKEN.encode() not in get(room, "/").read()


@pytest.mark.parametrize(
    "headers",
    [{"Host": "other.example"}, {"Host": "192.0.2.7"}, {"Origin": "http://other.example"}],
)
def test_a_foreign_host_or_origin_is_refused(room, headers):
    assert get(room, f"/feed?t={TOKEN}", **headers).status == 403


def test_a_saved_page_needs_the_token_even_on_loopback(room):
    assert [get(room, f"/feed?t={token}", Origin="null").status for token in ("", TOKEN)] == [
        403,
        200,
    ]


def test_viewers_can_only_read(room):
    assert [get(room, "/feed", method).status for method in ("POST", "PUT", "DELETE")] == [405] * 3


def test_a_viewer_gets_only_what_has_changed_since_it_left(room):
    room.say("Eins.", "Zwei.")
    first = news(get(room, "/feed"))
    room.say("Drei.")
    room.server(Withdrawn(0))
    again = news(get(room, f"/feed?lang=de&has=de&since={first['epoch']}.{first['version']}"))
    assert again["sentences"] == [[0, "", True], [2, "Drei.", True]]


def test_a_withdrawn_sentence_is_gone_for_a_late_joiner_at_once(room):
    room.say("Geheim.")
    assert news(get(room, "/feed"))["sentences"] == [[0, "Geheim.", True]]
    room.server(Withdrawn(0))
    assert news(get(room, "/feed"))["sentences"] == [[0, "", True]]


def test_the_history_is_bounded(room):
    room.say(*["Satz."] * (board.HISTORY + 50))
    assert len(news(get(room, "/feed"))["sentences"]) == board.HISTORY


def test_past_the_limit_a_viewer_is_refused_until_one_leaves(room, monkeypatch):
    monkeypatch.setattr(server, "MAX_VIEWERS", 2)
    feeds = [get(room, "/feed") for _ in range(3)]
    assert [feed.status for feed in feeds] == [200, 200, 503]
    feeds[0].close()
    assert any(time.sleep(0.05) or get(room, "/feed").status == 200 for _ in range(200))


def test_a_stalled_viewer_holds_up_nobody_and_is_dropped(room, monkeypatch):
    monkeypatch.setattr(server, "STALLED_S", 1)
    with socket.create_connection(("127.0.0.1", room.port)) as stalled:
        stalled.sendall(b"GET /feed HTTP/1.1\r\nHost: localhost\r\n\r\n")
        stalled.recv(1)
        feed = get(room, "/feed")
        news(feed)
        for number in range(1000):
            room.server(Committed(number, "de", "x" * (200_000 if number < 60 else 1), 1))
            while number not in [sentence[0] for sentence in news(feed)["sentences"]]:
                pass
            if room.server.viewers == 1:
                break
        assert room.server.viewers == 1


def test_a_taken_port_gives_a_clear_error(room):
    with pytest.raises(TafError, match=f"Cannot serve on port {room.port}: Address already in use"):
        server.AudienceServer(room.board, room.port, TOKEN)


def test_the_token_is_private_and_lasts_until_it_is_renewed(config):
    token = stored_token()
    assert (stored_token(), (config / "token").stat().st_mode & 0o077) == (token, 0)
    assert stored_token(renew=True) != token
