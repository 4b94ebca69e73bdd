"""ResNet-50 and a BERT encoder from PyTorch's layers, with the weights that the examples take."""

from collections.abc import Callable, Mapping
from typing import Any

import torch
from torch import nn
from torch.nn.functional import gelu, scaled_dot_product_attention
from work import place

Layer = Callable[..., torch.Tensor]


class Layers:
    """Makes layers whose sizes are those of their weights."""

    def __init__(self, weights: Mapping[str, Any], dtype: torch.dtype) -> None:
        self.weights, self.dtype = weights, dtype

    def load(self, kind: Any, names: list[str], *sizes: int, **options: Any) -> Any:
        """Several names give one layer with all their outputs."""
        layer = kind(*sizes, **options, device=place(), dtype=self.dtype).eval()
        for key, tensor in layer.state_dict().items():
            if tensor.is_floating_point():
                parts = [torch.from_numpy(self.weights[f"{name}.{key}"]) for name in names]
                tensor.copy_(torch.cat([part.to(place()) for part in parts]))
        return layer

    def shape(self, name: str) -> tuple[int, ...]:
        return tuple(self.weights[f"{name}.weight"].shape)

    def linear(self, *names: str) -> Any:
        outputs, inputs = self.shape(names[0])
        return self.load(nn.Linear, [*names], inputs, outputs * len(names))

    def convolution(self, name: str, norm: str, stride: int = 1) -> Any:
        outputs, inputs, window, _ = self.shape(name)
        sizes = inputs, outputs, window, stride, window // 2
        layers = [
            self.load(nn.Conv2d, [name], *sizes, bias=False),
            self.load(nn.BatchNorm2d, [norm], outputs),
        ]
        return nn.Sequential(*layers).to(memory_format=torch.channels_last)

    def layer_norm(self, name: str) -> Any:
        return self.load(
            nn.LayerNorm, [f"{name}.LayerNorm"], *self.shape(f"{name}.LayerNorm"), eps=1e-12
        )

    def embedding(self, name: str) -> Any:
        name = f"embeddings.{name}_embeddings"
        return self.load(nn.Embedding, [name], *self.shape(name))


def bottleneck(layers: Layers, name: str, stride: int) -> Layer:
    first, second, third = (
        layers.convolution(f"{name}.conv{n}", f"{name}.bn{n}", stride if n == 2 else 1)
        for n in (1, 2, 3)
    )
    skip = nn.Identity()
    if name.endswith(".0"):
        skip = layers.convolution(f"{name}.downsample.0", f"{name}.downsample.1", stride)
    return lambda x: third(second(first(x).relu_()).relu_()).add_(skip(x)).relu_()


def resnet(layers: Layers) -> Layer:
    stem, head = layers.convolution("conv1", "bn1", 2), layers.linear("fc")
    pool = nn.MaxPool2d(3, 2, 1)
    blocks = [
        bottleneck(layers, f"layer{stage}.{block}", 2 if stage > 1 and block == 0 else 1)
        for stage, count in enumerate((3, 4, 6, 3), 1)
        for block in range(count)
    ]

    def run(images: torch.Tensor) -> torch.Tensor:
        x = pool(stem(images).relu_())
        for block in blocks:
            x = block(x)
        return head(x.mean((2, 3)))

    return run


def encoder_block(layers: Layers, name: str, heads: int) -> Layer:
    """The three projections are one product, as ours are."""
    stacked = layers.linear(*(f"{name}.attention.self.{r}" for r in ("query", "key", "value")))
    parts = ("attention.output", "intermediate", "output")
    mix, up, down = (layers.linear(f"{name}.{part}.dense") for part in parts)
    first_norm, second_norm = (layers.layer_norm(f"{name}.{part}") for part in parts[::2])

    def attend(x: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        q, k, v = stacked(x).unflatten(2, (3, heads, -1)).permute(2, 0, 3, 1, 4)
        return scaled_dot_product_attention(q, k, v, mask).transpose(1, 2).flatten(2)

    def run(x: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        x = first_norm(mix(attend(x, mask)) + x)
        return second_norm(down(gelu(up(x))) + x)

    return run


def bert(layers: Layers, depth: int, heads: int) -> Layer:
    words, kinds, positions = map(layers.embedding, ("word", "token_type", "position"))
    norm = layers.layer_norm("embeddings")
    blocks = [encoder_block(layers, f"encoder.layer.{n}", heads) for n in range(depth)]

    def run(ids: torch.Tensor, types: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        x = norm(words(ids) + kinds(types) + positions.weight[: ids.shape[1]])
        # Attention would otherwise convert a boolean mask in each block.
        added = mask[:, None, None].to(x.dtype).log()
        for block in blocks:
            x = block(x, added)
        return x

    return run
