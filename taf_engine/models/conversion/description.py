"""What a run must know of a model's tokenizer. It is written down at install, so that a run needs no transformers."""

import json
import re
from typing import Any

from taf_engine.errors import TafError
from taf_engine.protocols import UNWRITABLE

_MARKUP = re.compile(r"<.+>|\[.+\]")
_REQUEST, _ANSWER = "taf-request", "taf-answer"


def describe(tokenizer: Any, model: Any, role: str) -> dict[str, Any]:
    """The contents of vocabulary.json. `pieces` has the text of each output, empty for a control token."""
    size = model.get_output_embeddings().weight.shape[0]
    names = _names(tokenizer, size)
    added = tokenizer.added_tokens_decoder.values()
    control = {*tokenizer.all_special_tokens}
    control |= {
        token.content for token in added if token.special or _MARKUP.fullmatch(token.content)
    }
    layout = json.loads(tokenizer.backend_tokenizer.to_str()) if tokenizer.is_fast else {}
    byte_level = '"ByteLevel"' in json.dumps([layout.get("decoder"), layout.get("pre_tokenizer")])
    pieces = [
        "" if name in control else name.replace("Ġ" if byte_level else "▁", " ") for name in names
    ]
    opening = [token for token in tokenizer.encode("a")[:1] if token == tokenizer.bos_token_id]
    facts = {"pieces": pieces, "opening": opening, "byte_level": byte_level}
    if role == "lm":
        return facts
    if not model.config.is_encoder_decoder:
        return facts | _chat(tokenizer, model, pieces)
    pieces[names.index(tokenizer.unk_token)] = UNWRITABLE
    # M2M100's tags are in none of its files: its tokenizer numbers them after the vocabulary.
    return facts | {"tags": getattr(tokenizer, "lang_token_to_id", {})}


def _names(tokenizer: Any, size: int) -> list[str]:
    if getattr(
        tokenizer, "separate_vocabs", False
    ):  # a Marian model, whose added tokens are those of its source
        return [tokenizer.decoder.get(token, "") for token in range(size)]
    known = min(size, len(tokenizer))
    return [name or "" for name in tokenizer.convert_ids_to_tokens(range(known))] + [""] * (
        size - known
    )


def _chat(tokenizer: Any, model: Any, pieces: list[str]) -> dict[str, Any]:
    """The text before and after a request, the tokens that end an answer, and the layers and heads."""
    request = [{"role": "user", "content": _REQUEST}]
    # transformers renders a template in Jinja's sandbox, and users' text never goes through it.
    settings = {"tokenize": False, "enable_thinking": False}
    around = tokenizer.apply_chat_template(request, add_generation_prompt=True, **settings).split(
        _REQUEST
    )
    if len(around) != 2:
        raise TafError("its chat template does not pass a request on as it is")
    if around[1].rstrip().endswith("<think>"):
        raise TafError("it always thinks before it answers, which takes too long for captions")
    whole = tokenizer.apply_chat_template(
        [*request, {"role": "assistant", "content": _ANSWER}], **settings
    )
    closing = tokenizer.encode(whole.rpartition(_ANSWER)[2], add_special_tokens=False)
    configured = model.generation_config.eos_token_id
    ends = [token for token in closing if not pieces[token]][:1]
    ends += [
        tokenizer.eos_token_id,
        *(configured if isinstance(configured, list) else [configured]),
    ]
    config = model.config.get_text_config()
    return {
        "chat": around,
        "ends": [token for token in dict.fromkeys(ends) if token is not None],
        "attention": [config.num_hidden_layers, config.num_attention_heads],
    }
