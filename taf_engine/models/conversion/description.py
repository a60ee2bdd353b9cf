"""What a run must know of a model's tokenizer.

It is written down at install, so that a run needs no transformers.
"""

import json
import re
from typing import Any

from taf_engine.errors import TafError
from taf_engine.protocols import UNWRITABLE

_MARKUP = re.compile(r"<.+>|\[.+\]")
_REQUEST, _ANSWER = "taf-request", "taf-answer"


def describe(tokenizer: Any, model: Any, role: str) -> dict[str, Any]:
    """The contents of vocabulary.json.

    `pieces` has the text of each output, which is empty for a control token.
    """
    size = model.get_output_embeddings().weight.shape[0]
    names = _names(tokenizer, size)
    control = set(tokenizer.all_special_tokens)
    for added in tokenizer.added_tokens_decoder.values():
        if added.special or _MARKUP.fullmatch(added.content):
            control.add(added.content)
    layout = json.loads(tokenizer.backend_tokenizer.to_str()) if tokenizer.is_fast else {}
    byte_level = '"ByteLevel"' in json.dumps([layout.get("decoder"), layout.get("pre_tokenizer")])
    space = "Ġ" if byte_level else "▁"
    pieces = ["" if name in control else name.replace(space, " ") for name in names]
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
    if getattr(tokenizer, "separate_vocabs", False):
        # A Marian model, whose added tokens are those of its source.
        return [tokenizer.decoder.get(token, "") for token in range(size)]
    known = min(size, len(tokenizer))
    names = [name or "" for name in tokenizer.convert_ids_to_tokens(range(known))]
    return names + [""] * (size - known)


def _chat(tokenizer: Any, model: Any, pieces: list[str]) -> dict[str, Any]:
    """The text around a request, the tokens that end an answer, and the layers and heads."""
    request = [{"role": "user", "content": _REQUEST}]
    # transformers renders a template in Jinja's sandbox, and users' text never goes through it.
    settings = {"tokenize": False, "enable_thinking": False}
    asking = tokenizer.apply_chat_template(request, add_generation_prompt=True, **settings)
    around = asking.split(_REQUEST)
    if len(around) != 2:
        raise TafError("its chat template does not pass a request on as it is")
    if around[1].rstrip().endswith("<think>"):
        raise TafError("it always thinks before it answers, which takes too long for captions")
    answer = {"role": "assistant", "content": _ANSWER}
    whole = tokenizer.apply_chat_template([*request, answer], **settings)
    closing = tokenizer.encode(whole.rpartition(_ANSWER)[2], add_special_tokens=False)
    configured = model.generation_config.eos_token_id
    ends = [token for token in closing if not pieces[token]][:1]
    ends.append(tokenizer.eos_token_id)
    ends += configured if isinstance(configured, list) else [configured]
    config = model.config.get_text_config()
    return {
        "chat": around,
        "ends": [token for token in dict.fromkeys(ends) if token is not None],
        "attention": [config.num_hidden_layers, config.num_attention_heads],
    }
