"""Whisper's tensor programs."""

from pathlib import Path

import torch
import transformers
from torch import Tensor, nn
from transformers import EncoderDecoderCache

from taf_engine.models.runtimes.graphs import Graph, as_cache, as_tensors, cross_cache
from taf_engine.models.runtimes.weights import pretrained


def load(folder: Path, dtype: torch.dtype) -> dict[str, Graph]:
    # Only eager attention returns its weights, which the words' times need.
    kind = transformers.AutoModelForSpeechSeq2Seq
    model = pretrained(kind, folder, dtype=dtype, attn_implementation="eager")
    return {"listen": Listen(model), "transcribe": Transcribe(model)}


class Listen(Graph):
    """Whisper's encoder on a window of any length. Its own `forward` insists on 30 s."""

    def forward(self, features: Tensor) -> list[Tensor]:
        """features: [1, mel bins, frames]. Returns the cross-attention cache."""
        encoder = self.model.get_encoder()
        states = nn.functional.gelu(
            encoder.conv2(nn.functional.gelu(encoder.conv1(features)))
        ).transpose(1, 2)
        states = states + encoder.embed_positions(
            torch.arange(states.shape[1], device=states.device)
        )
        for layer in encoder.layers:
            states = layer(states, None)
        return cross_cache(self.model, encoder.layer_norm(states))


class Transcribe(Graph):
    """One pass of Whisper's decoder over new nodes of a tree of tokens."""

    results = ("logits", "attention")

    def forward(
        self,
        tokens: Tensor,
        positions: Tensor,
        mask: Tensor,
        wanted: Tensor,
        cross: list[Tensor],
        past: list[Tensor],
    ) -> list[Tensor]:
        """As `Continue`. The attention that follows time, [wanted, frames], is after the logits."""
        cache = EncoderDecoderCache(as_cache(past), as_cache(cross))
        output = self.model.get_decoder()(
            input_ids=tokens,
            position_ids=positions,
            attention_mask=mask,
            encoder_hidden_states=mask,  # unread: the cache stands for it
            cache=cache,
            use_cache=True,
            output_attentions=True,
        )
        layers = [layer[0].index_select(1, wanted) for layer in output.cross_attentions]
        heads = getattr(self.model.generation_config, "alignment_heads", None)
        if heads:
            aligned = [layers[layer][head : head + 1] for layer, head in heads]
        else:
            aligned = layers[len(layers) // 2 :]
        logits = self.model.get_output_embeddings()(output.last_hidden_state[:, wanted])
        return [logits[0], torch.cat(aligned).mean(dim=0), *as_tensors(cache.self_attention_cache)]
