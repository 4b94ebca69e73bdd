"""GEMM, convolution and attention in float16. They do not count towards the geometric means."""

from collections.abc import Iterator
from functools import partial

import torch
from torch.nn.functional import conv2d, scaled_dot_product_attention
from work import Case, Work, close, random, shrink

# Both sides add in float32, and round the result to float16.
TOLERANCE = 2e-3


def gemm(size: int) -> Work:
    a, b = (random(shrink((size, size)), torch.float16) for _ in range(2))
    product = torch.empty_like(a)
    return Work(
        "GEMM",
        {"ATensor": a, "BTensor": b, "OutputTensor": product},
        "torch.mm",
        partial(torch.mm, a, b, out=product),
        lambda found: close(found, a.float() @ b.float(), TOLERANCE),
        flops=2 * len(a) ** 3,
        in_mean=False,
    )


def convolution(shape: tuple[int, ...]) -> Work:
    images = random(shrink(shape), torch.float16)
    channels = images.shape[1]
    weights = random((channels, channels, 3, 3), torch.float16)
    tensors = {"InputTensor": images, "FilterTensor": weights, "OutputTensor": images.clone()}
    return Work(
        "CONVOLUTION",
        {**tensors, "StartPadding": [1, 1], "EndPadding": [1, 1]},
        "conv2d",
        partial(conv2d, images, weights, padding=1),
        lambda found: close(found, conv2d(images.float(), weights.float(), padding=1), TOLERANCE),
        flops=2 * images.numel() * channels * 9,
        in_mean=False,
    )


def attention(batch: int, tokens: int, heads: int, size: int) -> Work:
    batch, tokens = shrink((batch, tokens))
    q, k, v = (random((batch, tokens, heads * size), torch.float16) for _ in range(3))
    by_head = [x.view(batch, tokens, heads, size).transpose(1, 2) for x in (q, k, v)]

    def is_right(found: torch.Tensor) -> bool:
        wanted = scaled_dot_product_attention(*(x.float() for x in by_head))
        return close(found, wanted.transpose(1, 2).flatten(2), TOLERANCE)

    tensors = {"QueryTensor": q, "KeyTensor": k, "ValueTensor": v, "OutputTensor": q.clone()}
    return Work(
        "MULTIHEAD_ATTENTION",
        {**tensors, "Scale": size**-0.5, "HeadCount": heads},
        "fused attention",
        partial(scaled_dot_product_attention, *by_head),
        is_right,
        flops=4 * q.numel() * tokens,
        in_mean=False,
    )


def cases() -> Iterator[Case]:
    yield "gemm 4096^3 float16", partial(gemm, 4096)
    yield "convolution 3x3 (32,128,28,28) float16", partial(convolution, (32, 128, 28, 28))
    yield "attention 4 x 2048 tokens, 16 heads of 64, float16", partial(attention, 4, 2048, 16, 64)
