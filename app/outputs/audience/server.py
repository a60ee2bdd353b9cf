"""The web server. Captions go out as server-sent events, so a viewer has no way to write."""

import asyncio
import json
import logging
import os
import secrets
import socket
import sys
from contextlib import suppress
from typing import Any

from aiohttp import web

from app.outputs.audience.access import SAVED_PAGE_ORIGINS, is_own_host
from app.outputs.audience.board import Board
from app.outputs.audience.page import page, security_policy
from taf_engine.errors import TafError
from taf_engine.events import Event
from taf_engine.live.session import in_background

MAX_VIEWERS = 1000
HEARTBEAT_S = 5.0
STALLED_S = 20.0
GATHER_S = 0.02
"""A step commits several words at once, which go out together."""
_HEADERS = {
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
}
_LOG = logging.getLogger(__name__)
_LOG.addHandler(logging.NullHandler())  # a stranger's malformed request is no news for the operator


class AudienceServer:
    def __init__(self, board: Board, port: int, token: str, shared: bool = False) -> None:
        """Listens on loopback, or if `shared` on every network, where a request needs the token."""
        self.shared = shared
        self.viewers = 0
        self._board = board
        self._token = token
        self._closing = False
        self._messages: dict[tuple[str, int, int], tuple[bytes, str, int]] = {}
        try:
            self._socket = socket.create_server(("" if shared else "127.0.0.1", port), backlog=1024)
        except OSError as error:
            raise TafError(
                f"Cannot serve on port {port}: {os.strerror(error.errno or 0)}."
            ) from error
        self.port: int = self._socket.getsockname()[1]
        _allow_open_files(2 * MAX_VIEWERS)
        self._loop = asyncio.new_event_loop()
        self._news = self._loop.create_future()
        self._stopped = asyncio.Event()
        self._waking: asyncio.TimerHandle | None = None
        self._thread = in_background(
            lambda: self._loop.run_until_complete(self._serve()), lambda _: None
        )

    def address(self, host: str = "127.0.0.1", path: str = "/") -> str:
        return f"http://{host}:{self.port}{path}?t={self._token}"

    def __call__(self, event: Event) -> None:
        """Take an event, from any thread. It never waits for a viewer."""
        if self._board.take(event):
            self._loop.call_soon_threadsafe(self._wake_soon)

    def close(self) -> None:
        self._loop.call_soon_threadsafe(self._stopped.set)
        self._thread.join()
        self._loop.close()

    async def _serve(self) -> None:
        application = web.Application(middlewares=[self._guard], client_max_size=1024)
        application.add_routes([web.get("/", self._page), web.get("/obs", self._page)])
        application.add_routes([web.get("/feed", self._feed, allow_head=False)])
        runner = web.AppRunner(
            application,
            access_log=None,
            logger=_LOG,
            handler_cancellation=True,
            shutdown_timeout=0.2,
            keepalive_timeout=5,
        )
        await runner.setup()
        await web.SockSite(runner, self._socket, backlog=1024).start()
        while not self._stopped.is_set():
            with suppress(TimeoutError):
                await asyncio.wait_for(self._stopped.wait(), HEARTBEAT_S)
            self._closing = self._stopped.is_set()
            self._wake()
        await runner.cleanup()

    def _wake_soon(self) -> None:
        if not self._waking:
            self._waking = self._loop.call_later(GATHER_S, self._wake)

    def _wake(self) -> None:
        news = self._news
        self._news = self._loop.create_future()
        self._waking = None
        self._messages.clear()
        news.set_result(None)

    @web.middleware
    async def _guard(self, request: web.Request, handler: Any) -> Any:
        reached_at = request.transport.get_extra_info("sockname")[0] if request.transport else ""
        origins = [None, f"http://{request.host}"]
        if self._has_token(request):
            origins += SAVED_PAGE_ORIGINS
        own_origin = request.headers.get("Origin") in origins
        if not is_own_host(request.host, reached_at) or not own_origin:
            raise web.HTTPForbidden(text="This address is not the captions' own.")
        if self.shared and not self._has_token(request):
            raise web.HTTPForbidden(
                text="This address is incomplete or out of date. Scan the QR code again."
            )
        return await handler(request)

    def _has_token(self, request: web.Request) -> bool:
        given = request.query.get("t", "").encode(errors="replace")
        return secrets.compare_digest(given, self._token.encode())

    async def _page(self, request: web.Request) -> web.Response:
        feed = f"http://{request.host}/feed?t={self._token if self._has_token(request) else ''}"
        headers = {**_HEADERS, "Content-Security-Policy": security_policy()}
        text = page(feed, obs=request.path == "/obs")
        return web.Response(text=text, content_type="text/html", headers=headers)

    async def _feed(self, request: web.Request) -> web.StreamResponse:
        if self.viewers >= MAX_VIEWERS:
            refusal = web.Response(status=503, text=f"At most {MAX_VIEWERS} viewers can watch.")
            refusal.force_close()
            return refusal
        response = web.StreamResponse(headers={**_HEADERS, "Content-Type": "text/event-stream"})
        origin = request.headers.get("Origin")
        if origin:
            response.headers["Access-Control-Allow-Origin"] = origin
        wanted = request.query.get("lang", "")[:8]
        lang = request.query.get("has", "")[:8]
        epoch, _, version = request.query.get("since", "")[:32].partition(".")
        since = int(version) if epoch == self._board.epoch and version.isdecimal() else 0
        self.viewers += 1
        try:
            await response.prepare(request)
            while True:
                news = self._news
                last = self._closing
                message, lang, since = self._message(wanted, lang, since)
                # A slow viewer has no queue. When it can take more, it gets all that has changed.
                async with asyncio.timeout(STALLED_S):
                    await response.write(message)
                if last:
                    break
                await asyncio.shield(news)
        except ConnectionError, TimeoutError:
            if request.transport:
                request.transport.abort()
        finally:
            self.viewers -= 1
        return response

    def _message(self, wanted: str, has: str, since: int) -> tuple[bytes, str, int]:
        """For a viewer that `has` one language up to version `since`.

        Returns the message, and the language and version that the viewer then has. Most viewers
        share one encoding.
        """
        lang = self._board.offered(wanted)
        if lang != has:
            since = 0
        key = (lang, since, self._board.version)
        if key not in self._messages:
            if len(self._messages) > 32:
                self._messages.clear()
            changes = self._board.changes(lang, since)
            message = f"data: {json.dumps(changes)}\n\n".encode()
            self._messages[key] = (message, lang, changes["version"])
        return self._messages[key]


def _allow_open_files(count: int) -> None:
    """Each viewer takes one, and the usual limit is 1024, or 256 on a Mac."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        with suppress(OSError, ValueError):
            if 0 <= soft < count:
                allowed = min(count, hard) if hard > 0 else count
                resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))
