"""Where the page can be reached, and by whom."""

import ipaddress
import re
import secrets
import socket
from contextlib import suppress

import ifaddr

from app.folders import config_folder, write_private

_VIRTUAL = ("docker", "br-", "veth", "virbr", "vmnet", "vbox", "tun", "utun", "tailscale", "wg")
SAVED_PAGE_ORIGINS = ("null", "http://absolute")
"""What a browser, and OBS, call a page that was opened from a file."""


def stored_token(renew: bool = False) -> str:
    """The secret in the page's address. It is kept, so that a QR code on a slide outlasts a restart."""
    path = config_folder() / "token"
    with suppress(OSError, ValueError):
        if not renew and re.fullmatch(r"[\w-]{22}", token := path.read_text("ascii")):
            return token
    write_private(path, token := secrets.token_urlsafe(16))
    return token


def network_addresses() -> list[str]:
    """This machine's addresses on its networks, with the likeliest one for a room's Wi-Fi first."""
    found = [
        (adapter.nice_name.lower().startswith(_VIRTUAL), ipaddress.ip_address(address.ip))
        for adapter in ifaddr.get_adapters()
        for address in adapter.ips
        if address.is_IPv4 and isinstance(address.ip, str)
    ]
    found.sort(key=lambda entry: (entry[0], entry[1].is_link_local, not entry[1].is_private))
    return [str(address) for _, address in found if not address.is_loopback]


def is_own_host(host: str, reached_at: str) -> bool:
    """False for a name that some web site has pointed at this machine, so as to read the captions."""
    own = socket.gethostname().lower()
    name = re.sub(r":\d+$", "", host.lower())
    return name in ("localhost", "127.0.0.1", reached_at, own, f"{own.partition('.')[0]}.local")
