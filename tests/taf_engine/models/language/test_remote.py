"""Futures from a server: a mock on loopback, which answers as llama.cpp or Ollama does."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from taf_engine.addresses import check_address
from taf_engine.errors import Cancelled, TafError
from taf_engine.models.language import remote
from taf_engine.models.language.remote import RemoteModel
from taf_engine.options import Options

KEY = "sk-very-secret"
CHAT = "Sure! How can I help?"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.answer(None, {"data": [{"id": "served"}]})

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.server.ollama:
            self.answer_as_ollama(body)
        elif self.path == "/v1/completions":
            text = self.server.text or f" seed {body['seed']}"
            self.answer(body, {"choices": [{"text": text}], "system_fingerprint": "b9222"})
        else:
            self.answer(body, {"error": "File Not Found"}, 404)

    def answer_as_ollama(self, body):
        """With the fields of Ollama 0.24."""
        if self.path.endswith("/v1/completions"):
            choice = {"text": CHAT, "index": 0, "finish_reason": "length"}
            self.answer(body, {"system_fingerprint": "fp_ollama", "choices": [choice]})
            return
        assert body["stream"] is False
        reply = {"response": f" seed {body['options']['seed']}", "done": True}
        if not body.get("raw"):
            reply |= {"response": CHAT, "context": [1, 2]}
        self.answer(body, reply | self.server.raw_fields, self.server.raw_status)

    def answer(self, body, reply, status=None):
        server = self.server
        server.requests.append(
            SimpleNamespace(path=self.path, body=body, key=self.headers["Authorization"])
        )
        with suppress(OSError):
            self.send_response(status or server.status)
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            while not server.prompt.wait(0.02):
                self.wfile.write(b" ")  # never silent for long, and never done
            self.wfile.write(server.reply or json.dumps(reply).encode())

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self, port=0):
        super().__init__(("127.0.0.1", port), Handler)
        self.address = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.status, self.text, self.reply = [], 200, "", b""
        self.ollama, self.raw_status, self.raw_fields = False, 200, {}
        self.prompt = threading.Event()
        self.prompt.set()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.prompt.set()
        self.shutdown()
        self.server_close()


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("TAF_LM_KEY", KEY + "\n")
    monkeypatch.setattr(remote, "DEADLINE_S", 30)
    with Server() as server:
        yield server


class Client:
    def __init__(self, address, **options):
        self.now, self.notices, self.options = 0.0, [], Options(lm=address, **options)
        self.model = remote.RemoteModel(
            self.options, lambda event: self.notices.append(event.text), lambda: self.now
        )
        assert "The transcript is sent to" in self.notices.pop(0)

    def sample(self, text="I want", context=""):
        return self.model.sample(context, text, self.options, 0, lambda _: False)

    def wait(self, seconds):
        """Let time pass, and any trial of the server begin and end."""
        self.now += seconds
        assert self.sample() == []
        if self.model._trial:
            self.model._trial.exception()


@pytest.mark.parametrize(
    ("ending", "model"), [("", "served"), ("/v1/", "served"), ("/v1/completions#a/b", "a/b")]
)
def test_each_future_is_a_seeded_top_k_sample_of_plain_text(server, ending, model):
    client = Client(server.address + ending, futures=10, top_k=7)
    samples = client.sample(context="Hello.")
    assert len(set(samples)) == 10
    assert samples == client.sample(context="Hello.") != client.sample("I want to", "Hello.")
    last = server.requests[-1]
    assert (last.path, last.key) == ("/v1/completions", f"Bearer {KEY}")
    expected = {
        "model": model,
        "prompt": "Hello. I want to",
        "max_tokens": 6,
        "top_k": 7,
        "temperature": 1,
        "min_p": 0,
    }
    assert expected.items() <= last.body.items()
    asked = len(server.requests)
    assert client.model.fork().likeliest("", "I", client.options, lambda: None) == ("", 0.0)
    assert (len(server.requests), client.notices) == (asked, [])


@pytest.mark.parametrize(
    ("text", "reply", "future"),
    [("I walk", "ing home", " home"), ("今天", "我们\ufffd", "我们"), ("GPU", "很快", "很快")],
)
def test_a_future_starts_a_word_and_ends_in_a_whole_character(server, text, reply, future):
    server.text = reply
    assert set(Client(server.address).sample(text)) == {future}


@pytest.mark.parametrize(("tokens", "prompt"), [(0, "I want"), (4, "three four. I want")])
def test_no_more_context_leaves_than_the_options_allow(server, tokens, prompt):
    Client(server.address, context_tokens=tokens).sample(context="Zero one two three four.")
    assert server.requests[-1].body["prompt"] == prompt


def test_a_server_that_dies_and_returns_costs_futures_and_one_notice_each_way(monkeypatch):
    monkeypatch.setattr(remote, "DEADLINE_S", 30)
    with Server() as first:
        client = Client(first.address)
        assert client.sample()
    for _ in range(8):
        client.wait(60)
    with Server(first.server_port):
        assert client.sample() == []
        client.wait(remote.LONGEST_WAIT_S)
        assert len(client.sample()) == len(client.sample()) == 4
    down, back = client.notices
    assert "cannot be reached" in down
    assert "is back" in back


def test_a_server_that_trickles_is_given_up_and_not_used_again_until_it_is_fast(
    server, monkeypatch
):
    client = Client(server.address)
    monkeypatch.setattr(remote, "DEADLINE_S", 0.2)
    server.prompt.clear()
    assert client.sample() == []
    assert "took over 0.2 s" in client.notices[0]
    client.wait(0)
    assert client.model._trial is None
    server.prompt.set()
    monkeypatch.setattr(remote, "DEADLINE_S", 0)  # so that a trial succeeds, but too slowly
    client.wait(60)
    assert client.sample() == []
    assert (client.model._trial, len(client.notices)) == (None, 1)


@pytest.mark.parametrize(
    ("status", "reply", "reason"),
    [
        (401, f"bad key {KEY}", "wants another key in TAF_LM_KEY"),
        (307, "", "a redirect, which is never followed"),
        (503, KEY, "HTTP 503"),
        (200, f"<html>{KEY}", "does not answer as"),
        (200, '{"data": [{"id": "m"}], "choices": [{"text": null}]}', "does not answer as"),
        (200, '{"object": "list", "data": null}', "has no model"),
        pytest.param(200, " " * 2_000_000, "sends more than", id="endless"),
    ],
)
def test_a_bad_answer_is_named_and_the_key_stays_out_of_it(server, caplog, status, reply, reason):
    server.status, server.reply = status, reply.encode()
    client = Client(server.address)
    client.wait(60)
    (notice,) = client.notices
    assert reason in notice
    assert KEY not in notice + caplog.text
    assert all(request.path.startswith("/v1/") for request in server.requests)


@pytest.mark.parametrize(("ending", "root"), [("", ""), ("/v1#a:1b", ""), ("/llm/v1", "/llm")])
def test_ollama_is_asked_for_raw_continuations(server, ending, root):
    server.ollama = True
    client = Client(server.address + ending, top_k=7)
    server.requests.clear()
    samples = client.sample(context="Hello.")
    assert len(set(samples)) == 4
    assert all(sample.startswith(" seed") for sample in samples)
    assert [request.path for request in server.requests] == [f"{root}/api/generate"] * 4
    last = server.requests[-1]
    assert (last.body["prompt"], last.key) == ("Hello. I want", f"Bearer {KEY}")
    expected = {"num_predict": 6, "top_k": 7, "top_p": 1, "temperature": 1, "repeat_penalty": 1}
    assert expected.items() <= last.body["options"].items()
    assert client.notices == []


@pytest.mark.parametrize(
    ("ending", "status", "fields", "reason"),
    [
        ("", 400, {"error": f"raw mode does not support {KEY}"}, "use llama.cpp or vLLM"),
        ("", 404, {}, "use llama.cpp or vLLM"),
        ("", 200, {"response": CHAT, "context": [1, 2]}, "gives chat replies"),
        ("", 200, {"response": CHAT, "remote_host": "elsewhere"}, "gives chat replies"),
        ("#big:120b-cloud", 200, {"response": CHAT}, "gives chat replies"),
        ("", 200, {"response": None}, "does not answer as"),
        ("", 200, {"response": " " * 2_000_000}, "sends more than"),
        ("", 307, {}, "a redirect, which is never followed"),
        ("", 401, {"error": KEY}, "wants another key"),
    ],
)
def test_an_ollama_that_will_not_continue_gives_no_futures(server, ending, status, fields, reason):
    server.ollama, server.raw_status, server.raw_fields = True, status, fields
    client = Client(server.address + ending)
    for _ in range(4):
        client.wait(60)
    (notice,) = client.notices
    assert reason in notice
    assert KEY not in notice
    assert "/elsewhere" not in [request.path for request in server.requests]


def test_ollama_may_take_another_servers_place_and_give_it_back(server):
    client = Client(server.address)
    samples = client.sample()
    server.ollama = True
    assert client.sample() == samples
    server.ollama = False
    assert client.sample() == []
    client.wait(60)
    assert client.sample() == samples


def test_ollama_has_the_same_deadline(server, monkeypatch):
    server.ollama = True
    client = Client(server.address)
    monkeypatch.setattr(remote, "DEADLINE_S", 0.2)
    server.prompt.clear()
    assert client.sample() == []
    assert "took over 0.2 s" in client.notices[0]


def test_no_proxy_is_used(server, monkeypatch):
    with Server() as proxy:
        for name in ("http_proxy", "HTTP_PROXY", "ALL_PROXY"):
            monkeypatch.setenv(name, proxy.address)
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.setenv(name, "")
        assert Client(server.address).sample()
        assert proxy.requests == []


def test_a_run_that_is_stopping_is_not_disturbed_by_a_notice(server):
    def report(event):
        if server.status != 200:
            raise Cancelled

    options = Options(lm=server.address)
    model = RemoteModel(options, report)
    server.status = 500
    assert model.sample("", "I", options, 0, lambda _: False) == []


@pytest.mark.parametrize(
    "address", ["http://me:{}@h", "https://{}@h/v1", "http://h?key={}", "http://h:{}", "ftp://{}"]
)
def test_an_address_with_credentials_or_no_sense_is_refused_and_not_quoted(address):
    with pytest.raises(TafError, match="The address in --lm") as error:
        check_address(address.format(KEY))
    assert KEY not in str(error.value)
