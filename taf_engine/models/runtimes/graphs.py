"""The tensor programs that the models need, built on transformers' own modules.

torch runs them as they are, and `export` turns them into ONNX, so each architecture has one
definition. Masks are additive and explicit, which keeps data-dependent branches out of a trace.
A cache is a flat list: keys, then values, for each layer, each [batch, heads, length, head size].
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
import transformers
from torch import Tensor, nn
from transformers import Cache, DynamicCache, EncoderDecoderCache

from taf_engine.models.runtimes.weights import pretrained


def as_cache(tensors: Sequence[Tensor] | Cache) -> Any:
    if isinstance(tensors, Cache):
        return tensors  # a static one, on a GPU
    cache: Any = DynamicCache()
    for layer in range(len(tensors) // 2):
        # Assigning the tensors saves the copy that `update` would make of them.
        keys, values = tensors[2 * layer : 2 * layer + 2]
        cache.update(keys[:, :, :0], values[:, :, :0], layer)
        cache.layers[layer].keys, cache.layers[layer].values = keys, values
    return cache


def as_tensors(cache: Any) -> list[Tensor]:
    return [tensor for layer in cache.layers for tensor in (layer.keys, layer.values)]


def cross_cache(model: Any, states: Tensor, **masks: Tensor) -> list[Tensor]:
    # Only a decoder pass fills that cache. An export keeps just the projections of this one.
    cache = EncoderDecoderCache(DynamicCache(), DynamicCache())
    model.get_decoder()(
        input_ids=torch.zeros_like(states[:, :1, 0], dtype=torch.int64),
        attention_mask=torch.zeros_like(states[:, None, :1, :1]),
        encoder_hidden_states=states,
        cache=cache,
        use_cache=True,
        **masks,
    )
    return as_tensors(cache.cross_attention_cache)


def _causal(
    model: Any, tokens: Tensor, positions: Tensor, mask: Tensor, past: list[Tensor], **extra: Any
) -> Any:
    cache = as_cache(past)
    return model(
        input_ids=tokens,
        position_ids=positions,
        attention_mask=mask,
        cache=cache,
        use_cache=True,
        **extra,
    )


class Graph(nn.Module):
    """A model that takes plain tensors: inputs and caches in, results and a cache out."""

    results: tuple[str, ...] = ()

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model
        self.eval()


class Continue(Graph):
    """One pass of a causal language model over new nodes of a tree of tokens."""

    results = ("logits",)

    def forward(
        self, tokens: Tensor, positions: Tensor, mask: Tensor, wanted: Tensor, past: list[Tensor]
    ) -> list[Tensor]:
        """tokens, positions: [1, new]. mask: [1, 1, new, past + new]. wanted: indices into new.

        Returns logits [wanted, vocabulary], then the grown cache.
        """
        output = _causal(self.model, tokens, positions, mask, past, logits_to_keep=wanted)
        return [output.logits[0], *as_tensors(output.cache)]


class Attend(Graph):
    """As `Continue`, for a chat model that translates."""

    results = ("logits", "attention")

    def forward(
        self,
        tokens: Tensor,
        positions: Tensor,
        mask: Tensor,
        wanted: Tensor,
        heads: Tensor,
        past: list[Tensor],
    ) -> list[Tensor]:
        """heads: indices into layers * heads.

        Their attention, [wanted, heads, past + new], follows the logits.
        """
        output = _causal(
            self.model, tokens, positions, mask, past, logits_to_keep=wanted, output_attentions=True
        )
        attention = torch.cat([layer[0].index_select(1, wanted) for layer in output.attentions])
        return [
            output.logits[0],
            attention.index_select(0, heads).transpose(0, 1),
            *as_tensors(output.cache),
        ]


class Encode(Graph):
    """A translator's encoder, with the keys and values that its decoder will attend to."""

    def forward(self, tokens: Tensor, mask: Tensor) -> list[Tensor]:
        """tokens: [batch, source]. mask: [batch, 1, 1, source].

        Returns the cross-attention cache.
        """
        states = self.model.get_encoder()(input_ids=tokens, attention_mask=mask).last_hidden_state
        return cross_cache(self.model, states, encoder_attention_mask=mask)


class Decode(Graph):
    """One pass of a translator's decoder: a whole forced prefix at once, or one more token."""

    results = ("logits", "attention")

    def __init__(self, model: Any) -> None:
        super().__init__(model)
        self._last: Tensor | None = None
        # A forced prefix needs no logits but those of its last position.
        model.get_output_embeddings().register_forward_pre_hook(
            lambda _, inputs: self._at_last(inputs[0])
        )

    def forward(
        self,
        tokens: Tensor,
        mask: Tensor,
        source_mask: Tensor,
        cross: list[Tensor],
        past: list[Tensor],
    ) -> list[Tensor]:
        """tokens: [batch, new]. mask: [1, 1, new, past + new]. source_mask: [batch, 1, 1, source].

        Returns, for the last position, logits [batch, vocabulary] and cross-attention
        [batch, layers, heads, source], then the grown cache.
        """
        cache = EncoderDecoderCache(as_cache(past), as_cache(cross))
        output = self.model(
            encoder_outputs=(source_mask[:, 0, 0, :, None],),  # unread: the cache stands for it
            attention_mask=source_mask,
            decoder_input_ids=tokens,
            decoder_attention_mask=mask,
            cache=cache,
            use_cache=True,
            output_attentions=True,
        )
        layers = [self._at_last(layer)[:, :, 0] for layer in output.cross_attentions]
        attention = torch.stack(layers, dim=1)
        return [output.logits[:, 0], attention, *as_tensors(cache.self_attention_cache)]

    def padded(
        self, tokens: Tensor, last: Tensor, mask: Tensor, source_mask: Tensor, cross: list[Tensor]
    ) -> Any:
        """The results for a whole target with padding after it.

        last: [1], the index of its last token.
        """
        self._last = last
        try:
            return self(tokens, mask, source_mask, cross, [])[:2]
        finally:
            self._last = None

    def _at_last(self, tensor: Tensor) -> Tensor:
        return tensor[..., -1:, :] if self._last is None else tensor.index_select(-2, self._last)


def load(role: str, folder: Path, dtype: torch.dtype = torch.float32) -> dict[str, Graph]:
    """The graphs of a language model ("lm") or a translator ("mt")."""
    if role == "lm":
        return {
            "continue": Continue(pretrained(transformers.AutoModelForCausalLM, folder, dtype=dtype))
        }
    # Only eager attention returns its weights, which the anchor needs.
    settings = {"dtype": dtype, "attn_implementation": "eager"}
    if not transformers.AutoConfig.from_pretrained(
        folder, trust_remote_code=False
    ).is_encoder_decoder:
        return {"attend": Attend(pretrained(transformers.AutoModelForCausalLM, folder, **settings))}
    model = pretrained(transformers.AutoModelForSeq2SeqLM, folder, **settings)
    return {"encode": Encode(model), "decode": Decode(model)}
