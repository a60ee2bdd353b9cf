"""A translator's tokens: from users' text, back to text, and which of them it may write."""

import codecs
import json
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from sentencepiece import SentencePieceProcessor
from tokenizers import Tokenizer

from taf_engine.models.runtimes.tokenizer import plain_tokenizer
from taf_engine.protocols import CONTINUATION, HALF_CHARACTER, UNWRITABLE, Floats

type Encode = Callable[[str], list[int]]

# Marian, MADLAD and M2M100 keep their language tags among the ordinary pieces.
_CONTROL = re.compile(r">>\w+<<|<2[a-z][\w-]+>|__[a-z]{2,3}__|<extra_id_\d+>|</?s>|<pad>")
_BYTE = re.compile(r"<0x([0-9A-F]{2})>")
_UNSPACED_START = re.compile(rb"[\xe3-\xe9\xef]|\xf0(?![\x90-\x9f])")
# A byte-level vocabulary writes the bytes that are not printable as the characters from U+0100 on.
_UNPRINTABLE = {256 + index: byte for index, byte in enumerate((*range(33), *range(127, 161), 173))}


class Vocabulary:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.config: dict[str, Any] = json.loads((folder / "config.json").read_bytes())
        self.settings: dict[str, Any] = json.loads((folder / "tokenizer_config.json").read_bytes())
        self.facts: dict[str, Any] = json.loads((folder / "vocabulary.json").read_bytes())
        stored: list[str] = self.facts.pop("pieces")
        self._bytes = [_spelling(piece, self.facts.get("byte_level", False)) for piece in stored]
        self.pieces = [_piece(spelling) for spelling in self._bytes]
        is_chat = "chat" in self.facts
        self.end: int = self.facts["ends"][0] if is_chat else self.config["eos_token_id"]
        control = [token for token, piece in enumerate(self.pieces) if not piece]
        self._unusable = np.array([token for token in control if token != self.end], int)
        self._stand_ins = self._line_ends() if is_chat else None
        self.tags: dict[str, int] = self.facts.get("tags", {})
        """The tokens that name a language, on the source side."""
        self.unknown = stored.index(UNWRITABLE) if UNWRITABLE in stored else None
        self.encode: Encode
        """For users' text, which never becomes a control token."""
        self.encode_prompt: Encode
        """For our own text, in which a control token's name stands for that token."""
        if (folder / "tokenizer.json").exists():
            self._read_tokenizer(folder / "tokenizer.json")
        else:
            self._read_sentencepiece()

    def text(self, tokens: Sequence[int]) -> str:
        return _decoded(b"".join(self._bytes[token] for token in tokens))[0]

    def probabilities(self, logits: Floats) -> Floats:
        """[rows, vocabulary], with nothing left for control tokens."""
        # The floor keeps every usable token possible, and keeps denormal numbers out of the vote.
        weights: Floats = logits - logits.max(axis=1, keepdims=True)
        np.exp(np.maximum(weights, -50, out=weights), out=weights)
        if self._stand_ins is not None:
            tokens, stand_ins = self._stand_ins
            np.add.at(weights.T, stand_ins, weights.T[tokens])
            weights[:, tokens] = 0
        weights[:, self._unusable] = 0
        weights /= weights.sum(axis=1, keepdims=True)
        return weights

    def _line_ends(self) -> tuple[list[int], list[int]]:
        """Tokens that end a chat model's line, and what each counts as.

        What follows a line is only comment.
        """
        by_spelling = {spelling: token for token, spelling in enumerate(self._bytes) if spelling}
        stand_ins = dict.fromkeys(self.facts["ends"][1:], self.end)
        for token, spelling in enumerate(self._bytes):
            if b"\n" in spelling:
                before_break = spelling.partition(b"\n")[0].rstrip()
                stand_ins[token] = by_spelling.get(before_break, self.end)
        return list(stand_ins), list(stand_ins.values())

    def _read_tokenizer(self, path: Path) -> None:
        control = {
            token for token, piece in enumerate(self.pieces) if not piece or token == self.unknown
        }
        plain = plain_tokenizer(path, control)
        whole = Tokenizer.from_file(str(path))
        whole.no_truncation()
        whole.no_padding()
        self.encode_prompt = lambda text: list(whole.encode(text, add_special_tokens=False).ids)
        if not self.tags:
            names = {token: whole.id_to_token(token) for token in control}
            self.tags = {name: token for token, name in names.items() if name}

        def encode(text: str) -> list[int]:
            # transformers numbers T5's unknown letters 2, which in MADLAD is the end token.
            tokens = plain.encode(text, add_special_tokens=False).ids
            safe = (self.unknown if token in control else token for token in tokens)
            return [token for token in safe if token is not None]

        self.encode = encode

    def _read_sentencepiece(self) -> None:
        """Marian and M2M100 cut with SentencePiece, and number the pieces in their own table."""
        paths = [self.folder / "source.spm", self.folder / "sentencepiece.bpe.model"]
        (file,) = (path for path in paths if path.exists())
        processor = SentencePieceProcessor(model_proto=file.read_bytes())
        numbers: dict[str, int] = json.loads((self.folder / "vocab.json").read_bytes())
        control = [piece for piece in numbers if _CONTROL.fullmatch(piece)]
        self.tags = {piece: numbers.pop(piece) for piece in control} | self.tags
        self.unknown = unknown = numbers["<unk>"]

        def encode(text: str) -> list[int]:
            return [numbers.get(piece, unknown) for piece in processor.encode(text, out_type=str)]

        self.encode = self.encode_prompt = encode


def _spelling(piece: str, byte_level: bool) -> bytes:
    if _CONTROL.fullmatch(piece):
        return b""
    if byte_level:
        characters = piece.translate(_UNPRINTABLE)
        all_bytes = max(characters, default="") <= "\xff"
        return characters.encode("latin-1" if all_bytes else "utf-8")
    if byte := _BYTE.fullmatch(piece):
        return bytes.fromhex(byte[1])
    return piece.encode()


def _piece(spelling: bytes) -> str:
    if spelling and 0x80 <= spelling[0] < 0xC0:
        return CONTINUATION
    text, rest = _decoded(spelling)
    if not rest:
        return text
    return text + (HALF_CHARACTER if _UNSPACED_START.match(rest) else CONTINUATION)


def _decoded(spelling: bytes) -> tuple[str, bytes]:
    """The text, and the bytes of an unfinished character at its end."""
    text, used = codecs.utf_8_decode(spelling, "replace", False)
    return text, spelling[used:]
