"""One name for each sound input, from lists that hold most inputs several times."""

import re
from collections import Counter
from dataclasses import dataclass, replace
from typing import Any

from taf_engine.errors import TafError

SERVER, LOOPBACK = "SoundCard", "SoundCard's loopback"
SOUND_SERVERS = ("default", "pulse", "pipewire", "sysdefault")
"""ALSA's ways to a sound server, which claim dozens of channels that they do not have."""
_ALSA_FILTERS = ("dsnoop", "jack", "lavrate", "samplerate", "speex", "speexrate")
_ALSA_PLUGINS = (*SOUND_SERVERS, *_ALSA_FILTERS, "upmix", "vdownmix")
_ALSA_HARDWARE = re.compile(r"(?P<name>(?P<card>.+?)(: .*)?) \(hw:\d+,\d+\)")
_MME, _DIRECT_SOUND, _WASAPI = "MME", "Windows DirectSound", "Windows WASAPI"
_MME_NAME_UNITS = 31


@dataclass(frozen=True)
class Entry:
    """An input, as one of PortAudio's host APIs or SoundCard lists it."""

    name: str
    api: str
    details: Any
    """The library's own object."""
    source_id: str = ""
    """SoundCard's id. A sound server's holds the bus and, for USB, the product's name."""
    alias: str = ""
    """Another name, under which the input may be stored in settings."""


def distinct(entries: list[Entry]) -> list[Entry]:
    """Each input once, under a name of its own."""
    sources = _through(SERVER, entries)
    hardware = [entry for entry in entries if entry.api not in (SERVER, LOOPBACK)]
    if _through(_MME, hardware):
        hardware = _windows_inputs(hardware)
    hardware = [entry for entry in hardware if not _is_served(entry.name, sources)]
    names = {entry.name for entry in hardware}
    microphones = hardware + [source for source in sources if source.name not in names]
    # A plug-in only leads to some microphone. It is listed where it is the one way in.
    real = [entry for entry in microphones if entry.name not in _ALSA_PLUGINS]
    return _numbered((real or microphones[-1:]) + _through(LOOPBACK, entries))


def choose(name: str, entries: list[Entry]) -> Entry:
    """The one input that is meant. An entry that is not listed still answers to its own name."""
    listed = distinct(entries)
    # ALSA puts the card's number in its name, and may give it another when it is plugged in again.
    alsa = _ALSA_HARDWARE.fullmatch(name)
    part = (alsa["name"] if alsa else name).casefold()
    partial = [entry for entry in listed if part in entry.name.casefold()]
    cards = [entry for entry in entries if _ALSA_HARDWARE.fullmatch(entry.name)]
    rounds = [
        [entry for entry in listed if name == entry.name],
        [entry for entry in listed if name == entry.alias],
        [entry for entry in entries if name == entry.name][:1],
        # A microphone with a headphone socket also lends its name to a loopback.
        [entry for entry in partial if entry.api != LOOPBACK],
        partial,
        [entry for entry in cards if part in entry.name.casefold()],
        # PortAudio leaves out a card while the sound server has it open.
        _sources_of(alsa["card"], _through(SERVER, entries)) if alsa else [],
    ]
    matches = next(filter(None, rounds), [])
    if len(matches) == 1:
        return matches[0]
    problem = "More than one microphone matches" if matches else "No microphone matches"
    names = ", ".join(entry.name for entry in listed)
    advice = f"Choose from: {names}." if names else "None was found."
    raise TafError(f"{problem} {name!r}. {advice}")


def _through(api: str, entries: list[Entry]) -> list[Entry]:
    return [entry for entry in entries if entry.api == api]


def _windows_inputs(entries: list[Entry]) -> list[Entry]:
    """MME's entries, with their whole names.

    WASAPI fails on a thread that has not started COM. WDM-KS takes a device from other programs,
    and also lists empty sockets and absent headsets. DirectSound stands in where MME's names are
    too short to tell two inputs apart.
    """
    short = _without_mapper(_MME, entries)
    whole = _without_mapper(_DIRECT_SOUND, entries) or _through(_WASAPI, entries)
    cuts = Counter(_cut(entry.name) for entry in whole)
    inputs = []
    for entry in whole:
        cut = _cut(entry.name)
        twins = [twin for twin in short if _cut(twin.name) == cut]
        opened = twins[0] if len(twins) == cuts[cut] == 1 else entry
        alias = twins[0].name if twins else ""
        inputs.append(replace(opened, name=entry.name, alias=alias))
    return inputs + [entry for entry in short if _cut(entry.name) not in cuts]


def _without_mapper(api: str, entries: list[Entry]) -> list[Entry]:
    """MME and DirectSound each begin with a stand-in for the default, named in any language."""
    own = _through(api, entries)
    elsewhere = {_cut(entry.name) for entry in entries if entry.api != api}
    return own[1:] if own and _cut(own[0].name) not in elsewhere else own


def _cut(name: str) -> str:
    """As much of a name as MME has room for."""
    units = name.encode("utf-16-le")[: 2 * _MME_NAME_UNITS]
    return units.decode("utf-16-le", errors="ignore").rstrip(" \ufffd")


def _is_served(name: str, sources: list[Entry]) -> bool:
    """Whether the sound server offers this ALSA card too. Only through it is the card shared."""
    alsa = _ALSA_HARDWARE.fullmatch(name)
    if not alsa:
        return False
    if _sources_of(alsa["card"], sources):
        return True
    # The server has a name of its own for the computer's card, such as "Built-in Audio".
    buses = ("alsa_input.pci-", "alsa_input.platform-")
    has_built_in = any(source.source_id.startswith(buses) for source in sources)
    return has_built_in and "USB" not in name and alsa["card"] != "Loopback"


def _sources_of(card: str, sources: list[Entry]) -> list[Entry]:
    key = _letters(card)
    return [source for source in sources if key in _letters(source.name + source.source_id)]


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name).casefold()


def _numbered(entries: list[Entry]) -> list[Entry]:
    """Two microphones of one make can have the same name."""
    seen: Counter[str] = Counter()
    numbered = []
    for entry in entries:
        seen[entry.name] += 1
        suffix = f" #{seen[entry.name]}" if seen[entry.name] > 1 else ""
        numbered.append(replace(entry, name=entry.name + suffix))
    return numbered
