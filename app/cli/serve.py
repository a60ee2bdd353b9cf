"""`--serve` with no window."""

import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager

import segno

from app.outputs.audience.access import network_addresses, stored_token
from app.outputs.audience.board import Board
from app.outputs.audience.server import AudienceServer


@contextmanager
def serving(port: int, share: bool) -> Iterator[AudienceServer]:
    with closing(AudienceServer(Board(), port, stored_token(), share)) as server:
        hosts = (network_addresses() if share else []) or ["127.0.0.1"]
        for host in hosts:
            print("Audience page:", server.address(host), file=sys.stderr)
        print("OBS browser source:", server.address(path="/obs"), file=sys.stderr)
        if share and sys.stderr.isatty():
            segno.make_qr(server.address(hosts[0])).terminal(sys.stderr, compact=True)
        yield server
