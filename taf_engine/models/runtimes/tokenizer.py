"""A tokenizer for users' text."""

import json
from pathlib import Path

from tokenizers import Tokenizer


def plain_tokenizer(path: Path, control: set[int]) -> Tokenizer:
    """A tokenizer that spells out the names of the `control` tokens, special or not."""
    layout = json.loads(path.read_bytes())
    # Qwen does not call "<think>" special, and T5 also holds "</s>" as an ordinary piece.
    added = [entry for entry in layout["added_tokens"] if entry["id"] in control]
    for entry in added:
        entry["special"] = True
    if layout["model"]["type"] == "Unigram":
        for token, entry in enumerate(layout["model"]["vocab"]):
            if token in control:
                entry[0] += " "  # no text reaches this table with a space in it
        layout["added_tokens"] = [
            entry for entry in layout["added_tokens"] if entry["id"] not in control
        ]
    layout |= {"truncation": None, "padding": None, "post_processor": None}
    tokenizer = Tokenizer.from_str(json.dumps(layout))
    tokenizer.encode_special_tokens = True
    return tokenizer
