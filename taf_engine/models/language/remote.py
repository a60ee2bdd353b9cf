"""Futures from an OpenAI-compatible server, such as vLLM or llama.cpp.

Its failures cost only anticipation.

Each future is a request of its own, since llama.cpp refuses an `n` above its number of slots. Both
servers batch such requests, and by default keep the cache of the prompt that they share.

Ollama's /v1/completions wraps the prompt in a chat template, and so replies to the speaker. Its
answers give it away. They are dropped, and it is asked through its own API from then on.
"""

import asyncio
import json
import math
import os
import re
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self
from urllib.parse import urldefrag

import aiohttp
import numpy as np

from taf_engine.addresses import KEY_VARIABLE, check_address
from taf_engine.errors import Cancelled, TafError
from taf_engine.events import Emit, Notice
from taf_engine.options import Options
from taf_engine.text.words import gap, joined, words_of

DEADLINE_S = 1.0
"""For all the futures of a step. It is below the lag at which a live run sheds work."""
COLD_DEADLINE_S = 5.0
"""For a first request, and a trial.

A server that never got to finish one would never have the prompt in its cache.
"""
SHORTEST_WAIT_S, LONGEST_WAIT_S = 0.5, 4.0
"""Between tries of a server that has failed. The wait doubles."""
MAX_REPLY_BYTES = 1_000_000
BYTES_PER_TOKEN = 4
# Plain top-k sampling. Each server, and a model's own settings, have other defaults.
_SAMPLING = {
    "temperature": 1.0,
    "top_p": 1.0,
    "min_p": 0.0,
    "repetition_penalty": 1.0,
    "stop": ["\n"],
}
_OLLAMA_PENALTIES = {"repeat_penalty": 1.0, "presence_penalty": 0.0, "frequency_penalty": 0.0}
_OLLAMA_FINGERPRINT = "fp_ollama"
_OLLAMA_ONLY_CHATS = (
    "is Ollama, and gives chat replies where continuations are needed{}. "
    "Give --lm Ollama's own address and a model on its disk, or use llama.cpp or vLLM"
)


class _Failure(Exception):
    """In our own words: what a server says might quote the key."""

    def __init__(self, reason: str, status: int | None = None) -> None:
        super().__init__(reason)
        self.status = status


@dataclass(frozen=True)
class _Answer:
    samples: list[str]
    took_s: float


class RemoteModel:
    def __init__(
        self, options: Options, emit: Emit, clock: Callable[[], float] = time.monotonic
    ) -> None:
        """`emit` is told when the server fails and when it is back.

        A `#name` after the address picks a model.
        """
        check_address(options.lm)
        address, self._named = urldefrag(options.lm)
        self._root = address.rstrip("/").removesuffix("/completions").removesuffix("/v1")
        self._base = f"{self._root}/v1"
        self._is_ollama = False
        self._headers = _headers()
        self._emit = emit
        self._clock = clock
        self._model = self._named
        self._wait_s = 0.0  # for as long as the server is up
        self._retry_at = 0.0
        self._trial: Future[_Answer] | None = None
        emit(Notice(f"The transcript is sent to {self._base} for futures."))
        self._await(self._start("Warm up", options, 0, COLD_DEADLINE_S), COLD_DEADLINE_S)

    def count(self, text: str) -> int:
        """An estimate, which serves only to trim the context: the servers share no way to count."""
        return math.ceil(len(text.encode(errors="replace")) / BYTES_PER_TOKEN)

    def sample(
        self,
        context: str,
        text: str,
        options: Options,
        sentence: int,
        enough: Callable[[str], bool],
    ) -> list[str]:
        """Nothing while the server is down.

        The same seeds go out each time, but a server need not repeat itself.
        """
        context = self._trimmed(context, options.context_tokens)
        space = "" if context[-1:].isspace() else gap(context, text)
        prompt = context + space + text
        if self._wait_s and not self._has_recovered(prompt, options, sentence):
            return []
        samples = self._await(self._start(prompt, options, sentence, DEADLINE_S), DEADLINE_S)
        return [_after_word(text, sample) for sample in samples]

    def likeliest(
        self, context: str, text: str, options: Options, check: Callable[[], None]
    ) -> tuple[str, float]:
        """Guesses are not worth a shared server's time."""
        return "", 0.0

    def fork(self) -> Self:
        """The cache is the server's, so there is nothing to copy."""
        return self

    def _trimmed(self, context: str, tokens: int) -> str:
        """Its last whole words, of about that many tokens."""
        if self.count(context) <= tokens:
            return context
        if not tokens:
            return ""
        recent = context.encode(errors="replace")[-BYTES_PER_TOKEN * tokens :]
        return joined(words_of(recent.decode(errors="ignore"))[1:])

    def _has_recovered(self, prompt: str, options: Options, sentence: int) -> bool:
        """A server that has failed is tried in the background, so no caption waits for it again."""
        if self._trial and self._trial.done():
            trial, self._trial = self._trial, None
            if not trial.exception() and trial.result().took_s < DEADLINE_S:
                return True
            self._back_off()
        if not self._trial and self._clock() >= self._retry_at:
            self._trial = self._start(prompt, options, sentence, COLD_DEADLINE_S)
        return False

    def _await(self, request: Future[_Answer], deadline_s: float) -> list[str]:
        try:
            samples = request.result(deadline_s).samples
        except (_Failure, TimeoutError) as error:
            if not self._wait_s:
                reason = error if isinstance(error, _Failure) else f"took over {deadline_s:g} s"
                self._notice(
                    f"The server {self._base} {reason}. "
                    "Captions go on without futures until it is back."
                )
            self._back_off()
            return []
        if self._wait_s:
            self._wait_s = 0.0
            self._notice(f"The server {self._base} is back, and so are the futures.")
        return samples

    def _back_off(self) -> None:
        self._wait_s = min(max(2 * self._wait_s, SHORTEST_WAIT_S), LONGEST_WAIT_S)
        self._retry_at = self._clock() + self._wait_s
        self._model = self._named  # it may come back with another

    def _notice(self, text: str) -> None:
        with suppress(Cancelled):  # the run is stopping, and still finishes its sentence
            self._emit(Notice(text))

    def _start(
        self, prompt: str, options: Options, sentence: int, deadline_s: float
    ) -> Future[_Answer]:
        """On a thread that ends with the requests, since nothing can interrupt a DNS look-up."""
        random = np.random.default_rng([options.seed, sentence, len(prompt)])
        seeds = random.choice(2**31, options.futures, replace=False)
        body = {
            "prompt": prompt,
            "max_tokens": options.future_tokens,
            "top_k": options.top_k,
            **_SAMPLING,
        }
        pool = ThreadPoolExecutor(1, "futures-request")
        request = pool.submit(asyncio.run, self._complete(body, seeds.tolist(), deadline_s))
        pool.shutdown(wait=False)
        return request

    async def _complete(self, body: dict[str, Any], seeds: list[int], deadline_s: float) -> _Answer:
        started = time.monotonic()
        # No proxy is read from the environment. No connection is kept: each would hold one of
        # llama.cpp's threads.
        connector = aiohttp.TCPConnector(force_close=True)
        session = aiohttp.ClientSession(
            connector=connector, headers=self._headers, auto_decompress=False
        )
        try:
            async with session, asyncio.timeout(deadline_s):
                model = self._model = self._model or await self._first_model(session)
                bodies = [{**body, "model": model, "seed": seed} for seed in seeds]
                texts = await self._continuations(session, bodies)
                samples = [text.replace("\ufffd", "") for text in texts]
                return _Answer(samples, time.monotonic() - started)
        except TimeoutError:
            raise
        except aiohttp.ClientSSLError:
            raise _Failure("has no certificate that this machine trusts") from None
        except aiohttp.ClientError, OSError:
            raise _Failure("cannot be reached") from None
        except AttributeError, LookupError, RecursionError, TypeError, ValueError:
            raise _Failure("does not answer as OpenAI's completions do") from None

    async def _first_model(self, session: aiohttp.ClientSession) -> Any:
        models = (await self._ask(session, "v1/models"))["data"]
        if not models:
            raise _Failure("has no model")
        return models[0]["id"]

    async def _continuations(self, session: aiohttp.ClientSession, bodies: list[Any]) -> list[str]:
        if not self._is_ollama:
            requests = (self._ask(session, "v1/completions", body) for body in bodies)
            replies = await asyncio.gather(*requests)
            fingerprints = [reply.get("system_fingerprint") for reply in replies]
            if _OLLAMA_FINGERPRINT not in fingerprints:
                return [reply["choices"][0]["text"] for reply in replies]
            self._is_ollama = True
        raw_requests = (self._ask_ollama(session, body) for body in bodies)
        return list(await asyncio.gather(*raw_requests))

    async def _ask_ollama(self, session: aiohttp.ClientSession, body: dict[str, Any]) -> Any:
        try:
            reply = await self._ask(session, "api/generate", _for_ollama(body))
        except _Failure as failure:
            # 400 is for a model with no raw mode. The others come from a gateway that passes
            # only /v1, or from another server that has taken Ollama's place.
            if failure.status not in (400, 404, 405):
                raise
            self._is_ollama = False
            detail = f" (HTTP {failure.status} from /api/generate)"
            raise _Failure(_OLLAMA_ONLY_CHATS.format(detail)) from None
        # Only a templated answer has a context. A cloud model's template is out of Ollama's hands.
        in_cloud = reply.get("remote_host") or body["model"].endswith((":cloud", "-cloud"))
        if in_cloud or reply.get("context"):
            raise _Failure(_OLLAMA_ONLY_CHATS.format(""))
        return reply["response"]

    async def _ask(
        self, session: aiohttp.ClientSession, path: str, body: dict[str, Any] | None = None
    ) -> Any:
        method = "POST" if body else "GET"
        url = f"{self._root}/{path}"
        async with session.request(method, url, json=body, allow_redirects=False) as response:
            if response.status in (401, 403):
                raise _Failure(f"wants another key in {KEY_VARIABLE} (HTTP {response.status})")
            if response.status != 200:
                reason = f"answers with HTTP {response.status}"
                if 300 <= response.status < 400:
                    reason += ", a redirect, which is never followed"
                raise _Failure(reason, response.status)
            try:
                await response.content.readexactly(MAX_REPLY_BYTES + 1)
            except asyncio.IncompleteReadError as whole:
                return json.loads(whole.partial.decode(errors="replace"))
            raise _Failure(f"sends more than {MAX_REPLY_BYTES:,} bytes")


def _headers() -> dict[str, str]:
    key = os.environ.get(KEY_VARIABLE, "").strip()
    if not (key.isascii() and key.isprintable()):
        raise TafError(f"{KEY_VARIABLE} holds a character that no key has.")
    headers = {"Accept-Encoding": "identity"}
    if key:
        headers["Authorization"] = f"Bearer {key}"
    return headers


def _for_ollama(body: dict[str, Any]) -> dict[str, Any]:
    """The same request for /api/generate, where `raw` turns the template off."""
    same = ("seed", "temperature", "top_k", "top_p", "min_p", "stop")
    options = {name: body[name] for name in same}
    return {
        "model": body["model"],
        "prompt": body["prompt"],
        "raw": True,
        "stream": False,
        "options": {**options, **_OLLAMA_PENALTIES, "num_predict": body["max_tokens"]},
    }


def _after_word(text: str, sample: str) -> str:
    """Cut off whatever lengthens the text's last word: a server cannot be told that it is whole."""
    return re.sub(r"^\S+", "", sample) if gap(text, sample) else sample
