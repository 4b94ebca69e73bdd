"""A BERT encoder as a graph of DirectML's operators.

Weights have the names of transformers' BertModel, and their shapes give the model's sizes.
"""

import itertools
from collections.abc import Mapping
from typing import Any

import directrix as drx
import numpy as np
from directrix import ml

Weights = Mapping[str, np.ndarray]

ROLES = ("query", "key", "value")


class Layers:
    """Adds layers to a graph, which owns their weights. States are [batch * token, element]."""

    def __init__(
        self, graph: ml.Graph, weights: Weights, dtype: str, heads: int, epsilon: float = 1e-12
    ) -> None:
        self.graph, self.weights, self.dtype = graph, weights, dtype
        self.heads, self.epsilon = heads, epsilon

    def own(self, values: np.ndarray) -> ml.Value:
        return self.graph.constant(drx.array(values.astype(self.dtype, copy=False)))

    def pair(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        return self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]

    def linear(self, x: ml.Value, name: str, pair: tuple[np.ndarray, ...] = ()) -> Any:
        weight, bias = map(self.own, pair or self.pair(name))
        bias = bias.view((x.shape[0], *bias.shape), strides=(0, 1))
        return self.graph.gemm(x, weight, bias, trans_b="transpose", name=name)

    def normalize(self, x: ml.Value, name: str) -> Any:
        scale, bias = (self.own(values[None]) for values in self.pair(name))
        return self.graph.mean_variance_normalization1(
            x,
            scale=scale,
            bias=bias,
            axes=[1],
            normalize_variance=True,
            epsilon=self.epsilon,
            name=name,
        )

    def stack(self, parts: tuple[np.ndarray, ...]) -> np.ndarray:
        """Joins the three projections by [head, role, element], the order that attention reads."""
        rest = parts[0].shape[1:]
        by_head = [part.reshape(self.heads, -1, *rest) for part in parts]
        return np.stack(by_head, axis=1).reshape(-1, *rest)

    def attend(self, x: ml.Value, mask: ml.Value, name: str) -> Any:
        (batch, tokens), size = mask.shape, x.shape[1] // self.heads
        pairs = [self.pair(f"{name}.{role}") for role in ROLES]
        stacked = self.linear(
            x, f"{name}.stacked", tuple(map(self.stack, zip(*pairs, strict=True)))
        )
        mixed = self.graph.multihead_attention(
            stacked_query_key_value=stacked.reshape(batch, tokens, self.heads, 3, size),
            mask=mask.reshape(batch, 1, 1, tokens),
            mask_type="boolean",
            mask_filter_value=-10000,
            scale=size**-0.5,
            head_count=self.heads,
            name=name,
        )
        return mixed.reshape(*x.shape)

    def block(self, x: ml.Value, mask: ml.Value, name: str) -> Any:
        y = self.attend(x, mask, f"{name}.attention.self")
        y = self.linear(y, f"{name}.attention.output.dense")
        x = self.normalize(y + x, f"{name}.attention.output.LayerNorm")
        y = self.graph.activation_gelu(self.linear(x, f"{name}.intermediate.dense"))
        return self.normalize(
            self.linear(y, f"{name}.output.dense") + x, f"{name}.output.LayerNorm"
        )

    def look_up(self, indices: ml.Value, name: str) -> Any:
        table = self.own(self.weights[f"embeddings.{name}_embeddings.weight"][None])
        return self.graph.gather(
            table, indices.reshape(1, *indices.shape), axis=1, index_dimensions=2
        )

    def encode(self, ids: ml.Value, types: ml.Value, mask: ml.Value) -> Any:
        """From int32 [batch, token] to states [batch, token, element]. Padding has a mask of 0."""
        batch, tokens = ids.shape
        positions = self.weights["embeddings.position_embeddings.weight"]
        if tokens > len(positions):
            raise ValueError(f"there are {tokens} tokens, and the model takes {len(positions)}")
        x = (
            self.look_up(ids, "word")
            + self.look_up(types, "token_type")
            + self.own(positions[:tokens])
        )
        x = self.normalize(x.reshape(batch * tokens, -1), "embeddings.LayerNorm")
        for name in (f"encoder.layer.{number}" for number in itertools.count()):
            if f"{name}.output.dense.weight" not in self.weights:
                break
            x = self.block(x, mask, name)
        return x.reshape(batch, tokens, -1)


def inputs(graph: ml.Graph, batch: int, tokens: int) -> list[ml.Value]:
    return [graph.input(name, "int32", (batch, tokens)) for name in ("ids", "types", "mask")]


def build(
    weights: Weights, batch: int, dtype: str, tokens: int = 128, heads: int = 12, fuse: bool = True
) -> ml.CompiledGraph:
    """A function from `ids`, `types` and `mask` to the last layer's states, of type `dtype`."""
    graph = ml.Graph()
    states = Layers(graph, weights, dtype, heads).encode(*inputs(graph, batch, tokens))
    return graph.compile(states, fuse=fuse)


def random_weights(layers: int = 12, width: int = 768, words: int = 30522) -> dict[str, np.ndarray]:
    """For timing. The default sizes are BERT-base's."""
    random = np.random.default_rng(0)
    weights = {}

    def uniform(name: str, shape: tuple[int, ...], middle: float, spread: float) -> None:
        weights[name] = (random.random(shape, np.float32) - 0.5) * (2 * spread) + middle

    def linear(name: str, outputs: int, inputs: int) -> None:
        uniform(f"{name}.weight", (outputs, inputs), 0, 1.5 * inputs**-0.5)
        uniform(f"{name}.bias", (outputs,), 0, 0.1)

    def norm(name: str) -> None:
        uniform(f"{name}.LayerNorm.weight", (width,), 1, 0.1)
        uniform(f"{name}.LayerNorm.bias", (width,), 0, 0.1)

    for table, rows in {"word": words, "token_type": 2, "position": 512}.items():
        uniform(f"embeddings.{table}_embeddings.weight", (rows, width), 0, 0.1)
    norm("embeddings")
    for name in (f"encoder.layer.{number}" for number in range(layers)):
        for role in ROLES:
            linear(f"{name}.attention.self.{role}", width, width)
        linear(f"{name}.attention.output.dense", width, width)
        norm(f"{name}.attention.output")
        linear(f"{name}.intermediate.dense", 4 * width, width)
        linear(f"{name}.output.dense", width, 4 * width)
        norm(f"{name}.output")
    return weights
