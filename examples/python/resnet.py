"""ResNet-50 as a graph of DirectML's operators.

Weights have timm's and torchvision's names. The graph follows the network layer by layer, and
leaves folding, fusion and the layout in memory to compile().
"""

from collections.abc import Mapping
from typing import Any

import directrix as drx
import numpy as np
from directrix import ml

Weights = Mapping[str, np.ndarray]

# Each stage's number of blocks. Its blocks are twice as wide as those before, on half the size.
STAGES = (3, 4, 6, 3)


class Layers:
    """Adds layers to a graph, which owns their weights."""

    def __init__(self, graph: ml.Graph, weights: Weights, dtype: str) -> None:
        self.graph, self.weights, self.dtype = graph, weights, dtype

    def weight(self, name: str, shape: tuple[int, ...] | None = None) -> drx.Array:
        values = self.weights[name].astype(self.dtype, copy=False)
        return drx.array(values.reshape(shape or values.shape))

    def convolve(self, x: ml.Value, name: str, norm: str, stride: int = 1) -> Any:
        """A convolution and its batch normalisation."""
        filters = self.weight(f"{name}.weight")
        padding = filters.shape[-1] // 2
        x = self.graph.convolution(
            x, filters, strides=stride, start_padding=padding, end_padding=padding, name=name
        )
        parts = ("running_mean", "running_var", "weight", "bias")
        by_channel = [self.weight(f"{norm}.{part}", (1, -1, 1, 1)) for part in parts]
        return self.graph.batch_normalization(x, *by_channel, epsilon=1e-5, name=norm)

    def bottleneck(self, x: ml.Value, name: str, stride: int) -> Any:
        relu = self.graph.activation_relu
        y = relu(self.convolve(x, f"{name}.conv1", f"{name}.bn1"))
        y = relu(self.convolve(y, f"{name}.conv2", f"{name}.bn2", stride))
        if f"{name}.downsample.0.weight" in self.weights:
            x = self.convolve(x, f"{name}.downsample.0", f"{name}.downsample.1", stride)
        return relu(self.convolve(y, f"{name}.conv3", f"{name}.bn3") + x)

    def logits(self, images: ml.Value) -> Any:
        """From normalised images [batch, 3, height, width] to [batch, class]."""
        graph, batch = self.graph, images.shape[0]
        x = graph.activation_relu(self.convolve(images, "conv1", "bn1", 2))
        x = graph.max_pooling(x, window_size=3, strides=2, start_padding=1, end_padding=1)
        for stage, blocks in enumerate(STAGES, 1):
            for block in range(blocks):
                x = self.bottleneck(x, f"layer{stage}.{block}", 2 if stage > 1 and not block else 1)
        features = graph.average_pooling(x, window_size=x.shape[2:]).reshape(batch, -1)
        bias = graph.constant(self.weight("fc.bias"))
        bias = bias.view((batch, *bias.shape), strides=(0, 1))
        return graph.gemm(features, self.weight("fc.weight"), bias, trans_b="transpose", name="fc")


def build(
    weights: Weights, batch: int, dtype: str, size: int = 224, fuse: bool = True
) -> ml.CompiledGraph:
    """A function from `images` [batch, 3, size, size] to their logits, all of type `dtype`."""
    graph = ml.Graph()
    images = graph.input("images", dtype, (batch, 3, size, size))
    return graph.compile(Layers(graph, weights, dtype).logits(images), fuse=fuse)


def random_weights(width: int = 64, classes: int = 1000) -> dict[str, np.ndarray]:
    """For timing. They are scaled so that activations stay near 1."""
    random = np.random.default_rng(0)
    weights = {}

    def uniform(name: str, shape: tuple[int, ...], middle: float, spread: float) -> None:
        weights[name] = (random.random(shape, np.float32) - 0.5) * (2 * spread) + middle

    def add(name: str, norm: str, outputs: int, inputs: int, size: int, gain: float = 1) -> None:
        spread = (6 / (inputs * size**2)) ** 0.5
        uniform(f"{name}.weight", (outputs, inputs, size, size), 0, spread)
        for part, middle in {
            "running_mean": 0,
            "running_var": 1,
            "weight": gain,
            "bias": 0,
        }.items():
            uniform(f"{norm}.{part}", (outputs,), middle, 0.1)

    add("conv1", "bn1", width, 3, 7)
    inputs = width
    for stage, blocks in enumerate(STAGES, 1):
        for block in range(blocks):
            name = f"layer{stage}.{block}"
            add(f"{name}.conv1", f"{name}.bn1", width, inputs, 1)
            add(f"{name}.conv2", f"{name}.bn2", width, width, 3)
            add(f"{name}.conv3", f"{name}.bn3", 4 * width, width, 1, gain=0.25)
            if not block:
                add(f"{name}.downsample.0", f"{name}.downsample.1", 4 * width, inputs, 1, gain=0.6)
            inputs = 4 * width
        width *= 2
    uniform("fc.weight", (classes, inputs), 0, inputs**-0.5)
    uniform("fc.bias", (classes,), 0, 0.1)
    return weights
