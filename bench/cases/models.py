"""The examples' ResNet-50 and BERT-base in float16, with random weights, beside PyTorch's."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

import bert
import resnet
import torch
import torch_models
import work
from directrix import ml
from torch_models import Layer, Layers
from work import Case, Target, Work, close, place, random, without_cudnn

# Of the largest output. Every layer's result is rounded to float16, and the oracle's is not.
TOLERANCE = 1e-2
TOKENS = 128


@cache
def weights_of(make: Callable[..., dict[str, Any]], *sizes: int) -> dict[str, Any]:
    return {name: torch.from_numpy(x).half().numpy() for name, x in make(*sizes).items()}


def model(
    name: str,
    inputs: dict[str, torch.Tensor],
    shape: tuple[int, ...],
    theirs: Callable[[torch.dtype], Layer],
    ours: Callable[[], ml.CompiledGraph],
) -> Work:
    """We take images as NCHW, and the peer is given them channels-last."""
    given = [
        x.contiguous(memory_format=torch.channels_last) if x.ndim == 4 else x
        for x in inputs.values()
    ]

    def is_right(found: torch.Tensor) -> bool:
        wide = [x.float() if x.is_floating_point() else x for x in given]
        with without_cudnn():
            return close(found, theirs(torch.float32)(*wide), TOLERANCE)

    single = shape[0] == 1
    return Work(
        "graph",
        inputs | {"out[0]": torch.empty(shape, dtype=torch.float16, device=place())},
        "its CUDA graph",
        partial(theirs(torch.float16), *given),
        is_right,
        compile=lambda: ours().function,
        outputs=("out",),
        target=Target(f"{name}, beside a CUDA graph", 0.8 if single else 0.5),
        eager_target=Target(f"{name}, beside eager PyTorch", 2.5 if single else None),
    )


def classifier(name: str, batch: int) -> Work:
    width, size = (8, 32) if work.checking else (64, 224)
    weights = weights_of(resnet.random_weights, width)
    return model(
        name,
        {"images": random((batch, 3, size, size), torch.float16)},
        (batch, len(weights["fc.bias"])),
        lambda dtype: torch_models.resnet(Layers(weights, dtype)),
        partial(resnet.build, weights, batch, "float16", size),
    )


def encoder(name: str, batch: int) -> Work:
    depth, heads, tokens, words = (2, 2, 16, 100) if work.checking else (12, 12, TOKENS, 30522)
    width = 64 * heads
    weights = weights_of(bert.random_weights, depth, width, words)
    draw = partial(torch.randint, dtype=torch.int32, device=place())
    lengths = draw(tokens * 3 // 4, tokens, (batch, 1))
    mask = (torch.arange(tokens, device=place()) < lengths).int()
    return model(
        name,
        {"ids": draw(words, mask.shape), "types": draw(2, mask.shape), "mask": mask},
        (batch, tokens, width),
        lambda dtype: torch_models.bert(Layers(weights, dtype), depth, heads),
        partial(bert.build, weights, batch, "float16", tokens, heads),
    )


def cases() -> Iterator[Case]:
    for title, make in [("ResNet-50", classifier), (f"BERT-base, {TOKENS} tokens", encoder)]:
        for batch in (1, 32):
            name = f"{title}, batch {batch}"
            yield name, partial(make, name, batch)
