"""Where the page can be reached, and by whom."""

import re
import secrets
import socket
from contextlib import suppress
from enum import IntEnum, auto
from ipaddress import IPv4Interface

import ifaddr

from app.folders import config_folder, write_private

SAVED_PAGE_ORIGINS = ("null", "http://absolute")
"""What a browser, and OBS, call a page that was opened from a file."""


class _Kind(IntEnum):
    """The likeliest first."""

    WIRELESS = auto()
    WIRED = auto()
    OTHER = auto()
    REMOTE = auto()
    INTERNAL = auto()


# The first match counts. Linux and macOS give names such as "wlp3s0", which ^ marks. Windows gives
# descriptions, in which a virtual adapter also calls itself "Ethernet" or "Wi-Fi".
_KINDS = (
    (_Kind.INTERNAL, r"^(docker|podman|br-|veth|virbr|lx[cd]br|incusbr|cni|flannel|cali)"),
    (_Kind.INTERNAL, r"^(vmnet|vmenet|vboxnet|vnic|awdl|llw)"),
    (_Kind.INTERNAL, r"virtualbox|vmware|parallels|loopback|\((default switch|wsl|docker|nat\))"),
    (_Kind.REMOTE, r"^(u?tun|tap|wg|ppp|ipsec|gpd|cscotun|zt|feth|ham\d|ww|pdp_ip)"),
    (_Kind.REMOTE, r"vpn|tunnel|\btap\b|wintun|wireguard|tailscale|zerotier|hamachi|nordlynx"),
    (_Kind.REMOTE, r"anyconnect|pangp|fortinet|juniper|sonicwall|check point|zscaler|cloudflare"),
    (_Kind.REMOTE, r"bluetooth|mobile broadband|cellular"),
    # A bridge or a virtual switch may hold the real network's address, or be a hotspot.
    (_Kind.OTHER, r"virtual|hyper-v|bridge"),
    (_Kind.WIRELESS, r"^wl|wi-?fi|wireless|wlan|802\.11"),
    (_Kind.WIRED, r"^(en|eth|em\d|bond)|ethernet|gbe|gigabit"),
)


def stored_token(renew: bool = False) -> str:
    """The secret in the page's address. It is kept, so a QR code on a slide outlasts a restart."""
    path = config_folder() / "token"
    if not renew:
        with suppress(OSError, ValueError):
            token = path.read_text("ascii")
            if re.fullmatch(r"[\w-]{22}", token):
                return token
    token = secrets.token_urlsafe(16)
    write_private(path, token)
    return token


def network_addresses() -> list[str]:
    """This machine's IPv4 addresses, with the likeliest one for a room's Wi-Fi first.

    The default route is no guide: a VPN takes it, and a room's network may have no way out.
    """
    disconnected = _disconnected()
    ranks = {}
    for adapter in ifaddr.get_adapters():
        for ip in adapter.ips:
            if not isinstance(ip.ip, str):
                continue
            # Windows gives 255 for a prefix that it does not know.
            address = IPv4Interface((ip.ip, min(ip.network_prefix, 32)))
            if address.ip.is_loopback or address.ip.is_unspecified:
                continue
            ranks[ip.ip] = (
                ip.ip in disconnected,
                address.ip.is_link_local,
                _kind(f"{adapter.nice_name} {ip.nice_name}", address),
                # A network's first address is its router's, so this machine has made that network.
                int(address.ip) == int(address.network.network_address) + 1,
                not address.ip.is_private,
                not ip.ip.startswith("192.168."),
            )
    return sorted(ranks, key=ranks.__getitem__)


def _kind(names: str, address: IPv4Interface) -> _Kind:
    matches = (kind for kind, pattern in _KINDS if re.search(pattern, names, re.IGNORECASE))
    kind = next(matches, _Kind.OTHER)
    # A network with no room for a phone is a tunnel, whatever its owner has called it.
    return max(kind, _Kind.REMOTE) if address.network.prefixlen >= 30 else kind


def _disconnected() -> set[str]:
    """Windows keeps the address of a network that it has left, and ifaddr gives no link's state."""
    try:
        from PySide6.QtNetwork import QNetworkInterface
    except ImportError:  # a machine with no desktop may lack Qt's system libraries
        return set()
    return {
        entry.ip().toString()
        for interface in QNetworkInterface.allInterfaces()
        if not interface.flags() & QNetworkInterface.InterfaceFlag.IsRunning
        for entry in interface.addressEntries()
    }


def is_own_host(host: str, reached_at: str) -> bool:
    """False for a name that some web site has pointed at this machine, to read the captions."""
    own = socket.gethostname().lower()
    name = re.sub(r":\d+$", "", host.lower())
    return name in ("localhost", "127.0.0.1", reached_at, own, f"{own.partition('.')[0]}.local")
