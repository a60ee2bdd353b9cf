"""Parakeet's tensor programs: the encoder, and the transducer's two small networks."""

from pathlib import Path
from typing import Any

import torch
import transformers
from torch import Tensor, nn

from taf_engine.models.recognisers.parakeet_tdt import MOST_FRAMES
from taf_engine.models.runtimes.graphs import Graph
from taf_engine.models.runtimes.weights import pretrained


def load(folder: Path, dtype: torch.dtype) -> dict[str, Graph]:
    kind = transformers.AutoModelForTDT
    model = pretrained(kind, folder, dtype=dtype, attn_implementation="eager")
    with torch.no_grad():
        longest = torch.zeros(1, MOST_FRAMES, 1, dtype=dtype)
        distances = model.encoder.encode_positions(longest)
        for layer in model.encoder.layers:
            attention = layer.self_attn
            attention.relative_k_proj = _Distances(attention.relative_k_proj(distances))
            layer.conv.pointwise_conv1 = _Pointwise(layer.conv.pointwise_conv1)
            layer.conv.pointwise_conv2 = _Pointwise(layer.conv.pointwise_conv2)
    return {"frames": Frames(model), "predict": Predict(model.decoder), "join": Join(model.joint)}


class Frames(Graph):
    results = ("frames",)

    def forward(self, features: Tensor) -> list[Tensor]:
        """features: [1, hops, mel bins]. Returns [frames, width], a frame for each eight hops."""
        return [self.model.get_audio_features(features).pooler_output[0]]


class Predict(Graph):
    """The decoder: a small language model, which reads one token."""

    results = ("prediction", "next_state")

    def forward(self, token: Tensor, state: Tensor) -> list[Tensor]:
        """token: [1, 1]. state: [2, layers, 1, width]. Returns [1, width], and the next state."""
        decoder = self.model
        # The exporter needs an LSTM's sizes as constants.
        hidden, cell = state.reshape(2, decoder.lstm.num_layers, 1, decoder.lstm.hidden_size)
        output, after = decoder.lstm(decoder.embedding(token), (hidden, cell))
        return [decoder.decoder_projector(output[0]), torch.stack(after)]


class Join(Graph):
    results = ("logits",)

    def forward(self, frames: Tensor, predictions: Tensor) -> list[Tensor]:
        """Both are [rows, width]. Returns logits [rows, tokens + durations]."""
        return [self.model(predictions, frames)]


class _Pointwise(nn.Module):
    """A convolution of width 1 as the matrix product that it is, so that it gets 8-bit weights."""

    def __init__(self, convolution: Any) -> None:
        super().__init__()
        self.weight = nn.Parameter(convolution.weight[:, :, 0])
        self.bias = convolution.bias

    def forward(self, states: Tensor) -> Tensor:
        return nn.functional.linear(states.transpose(1, 2), self.weight, self.bias).transpose(1, 2)


class _Distances(nn.Module):
    """The keys of the distances between frames. They do not depend on the sound, so are kept."""

    def __init__(self, keys: Tensor) -> None:
        super().__init__()
        self.keys = nn.Buffer(keys)

    def forward(self, distances: Tensor) -> Tensor:
        count = distances.shape[1]
        rows = torch.arange(count, device=distances.device) + (MOST_FRAMES - 1 - count // 2)
        return self.keys.index_select(1, rows)
