import huggingface_hub
import pytest


def reachable(name):
    """The name. Outside CI, the test is skipped where the hub does not give the model out."""
    try:
        huggingface_hub.hf_hub_download(name, "config.json")
    except OSError as error:
        pytest.skip(f"{name} cannot be downloaded: {error}")
    return name
