"""The address of a language model's server. No message quotes one, since it might hold a secret."""

from urllib.parse import urlsplit

from taf_engine.errors import TafError

KEY_VARIABLE = "TAF_LM_KEY"


def is_address(name: str) -> bool:
    return "://" in name


def check_address(name: str) -> None:
    """Options are shown and saved, so an address in them may not carry credentials.

    A model's name passes.
    """
    if not is_address(name):
        return
    if "@" in name.partition("#")[0] or "?" in name:
        raise TafError(
            f"The address in --lm may hold no user, password or query. Put a key in {KEY_VARIABLE}."
        )
    if not _is_well_formed(name):
        raise TafError("The address in --lm must look like http://HOST:PORT or https://HOST/v1.")


def _is_well_formed(address: str) -> bool:
    if address.split() != [address]:
        return False
    try:
        parts = urlsplit(address)
        return parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        return False
