"""The address for the QR code, from adapters as ifaddr gives them. No socket is opened."""

import socket
import sys
from types import SimpleNamespace

import ifaddr
import pytest
from PySide6 import QtNetwork

from app.outputs.audience.access import network_addresses

Flag = QtNetwork.QNetworkInterface.InterfaceFlag


def adapter(description, address, connection=None):
    """Only Windows has a name for the connection. There the adapter's own name is a GUID."""
    ip, prefix = address.split("/")
    name = "{846EE342-7039-11DE-9D20-806E6F6E6963}" if connection else description
    ips = [
        ifaddr.IP(("fe80::1", 0, 3), 64, connection or description),
        ifaddr.IP(ip, int(prefix), connection or description),
    ]
    return ifaddr.Adapter(name, description, ips)


def link(ip, flags):
    entry = QtNetwork.QNetworkAddressEntry()
    entry.setIp(QtNetwork.QHostAddress(ip))
    return SimpleNamespace(flags=lambda: flags, addressEntries=lambda: [entry])


@pytest.fixture
def ranked(monkeypatch):
    def rank(*adapters, links=()):
        interfaces = SimpleNamespace(allInterfaces=lambda: links, InterfaceFlag=Flag)
        with monkeypatch.context() as patch:
            patch.setattr(ifaddr, "get_adapters", lambda: adapters)
            patch.setattr(QtNetwork, "QNetworkInterface", interfaces)
            patch.setattr(socket, "socket", None)
            return network_addresses()

    return rank


WIFI = adapter("Intel(R) Wi-Fi 6 AX201 160MHz", "10.20.3.44/16", "WLAN")
WIRED = adapter("Realtek PCIe GbE Family Controller", "192.168.1.20/24", "Ethernet")
SWITCH = adapter("Hyper-V Virtual Ethernet Adapter #2", "10.0.0.8/24", "vEthernet (External)")
ROOMS = [
    WIFI,
    WIRED,
    SWITCH,
    adapter("Qualcomm QCA9377", "131.159.20.7/22", "Wi-Fi"),
    adapter("en0", "172.20.10.2/28"),
    adapter("wlp3s0", "100.70.1.9/20"),
    adapter("br0", "10.1.1.5/24"),
]
ELSEWHERE = [
    adapter("Hyper-V Virtual Ethernet Adapter", "172.28.0.1/20", "vEthernet (Default Switch)"),
    adapter("Hyper-V Virtual Ethernet Adapter #3", "172.19.16.1/20", "vEthernet (Wi-Fi)"),
    adapter("VirtualBox Host-Only Ethernet Adapter", "192.168.56.1/24", "Ethernet 2"),
    adapter("VMware Virtual Ethernet Adapter for VMnet8", "192.168.80.1/24", "Ethernet 3"),
    adapter("Microsoft Wi-Fi Direct Virtual Adapter", "192.168.137.1/24", "LAN-Verbindung* 2"),
    adapter("TAP-Windows Adapter V9", "10.8.0.6/24", "Ethernet 4"),
    adapter("WireGuard Tunnel", "10.6.0.2/24", "office"),
    adapter("PANGP Virtual Ethernet Adapter Secure", "10.9.0.7/24", "Ethernet 5"),
    adapter("Contoso", "192.168.90.7/32", "Contoso"),
    adapter("Intel(R) Ethernet Connection I219-V", "169.254.3.4/16", "Ethernet"),
    adapter("bridge100", "192.168.64.1/24"),
    adapter("utun4", "10.7.0.3/24"),
    adapter("docker0", "172.17.0.1/16"),
    adapter("lxdbr0", "10.55.1.1/24"),
    adapter("tailscale0", "100.101.2.3/32"),
    adapter("enterprise", "192.168.77.2/32"),
]


@pytest.mark.parametrize("room", ROOMS, ids=lambda room: room.nice_name)
def test_the_rooms_network_comes_first_and_no_address_is_lost(ranked, room):
    for adapters in ([*ELSEWHERE, room], [room, *ELSEWHERE]):
        addresses = ranked(adapter("lo", "127.0.0.1/8"), *adapters)
        assert addresses[0] == room.ips[1].ip
        assert len(addresses) == len(adapters)


def test_wifi_comes_before_a_cable_unless_it_has_only_kept_an_old_address(ranked):
    assert ranked(WIRED, WIFI) == ["10.20.3.44", "192.168.1.20"]
    links = [link("10.20.3.44", Flag.CanMulticast), link("192.168.1.20", Flag.IsRunning)]
    assert ranked(WIFI, WIRED, links=links) == ["192.168.1.20", "10.20.3.44"]


def test_a_hotspot_comes_before_a_vpn_and_a_virtual_machine(ranked):
    others = [adapter("utun4", "10.7.0.3/24"), adapter("vmnet8", "192.168.80.1/24")]
    assert ranked(*others, adapter("bridge100", "192.168.2.1/24"))[0] == "192.168.2.1"


def test_addresses_are_found_where_qt_cannot_load(ranked, monkeypatch):
    monkeypatch.setitem(sys.modules, "PySide6.QtNetwork", None)
    assert ranked(SWITCH, WIFI) == ["10.20.3.44", "10.0.0.8"]
