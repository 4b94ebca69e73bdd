"""float16 attention beside PyTorch's fused kernels."""

from collections.abc import Iterator
from functools import partial

import torch
from torch.nn.functional import scaled_dot_product_attention as attend
from work import HALF_TOLERANCE, Case, Target, Work, close, place, random, shrink

PLAIN = Target("Attention, 16 heads of 64, 2,048 tokens", 0.5)
ROUNDED = Target("The same with half precision allowed, as the peer computes", 0.5)
NEIGHBOURS = Target("Attention, neighbouring sizes")
CAUSAL = Target("Causal attention with grouped heads")
DECODING = Target("A decoding step's attention")

# As in Llama 3 8B.
HEADS, KEY_HEADS, SIZE = 32, 8, 128


def by_head(x: torch.Tensor, size: int) -> torch.Tensor:
    return x.unflatten(2, (-1, size)).transpose(1, 2)


def agrees(found: torch.Tensor, *operands: torch.Tensor, **options: bool) -> bool:
    wanted = attend(*(x.float() for x in operands), **options)
    return close(found, wanted.transpose(1, 2).flatten(2), HALF_TOLERANCE)


def plain(batch: int, tokens: int, target: Target, heads: int = 16, size: int = 64) -> Work:
    q, k, v = (random((*shrink((batch, tokens)), heads * size), torch.float16) for _ in range(3))
    operands = [by_head(x, size) for x in (q, k, v)]
    tensors = {"QueryTensor": q, "KeyTensor": k, "ValueTensor": v, "OutputTensor": q.clone()}
    return Work(
        "MULTIHEAD_ATTENTION",
        {**tensors, "Scale": size**-0.5, "HeadCount": heads},
        "fused attention",
        partial(attend, *operands),
        lambda found: agrees(found, *operands),
        flops=4 * q.numel() * q.shape[1],
        execution_flags=("allow_half_precision_computation",) * (target is ROUNDED),
        target=target,
    )


def cached(batch: int, past: int, new: int) -> Work:
    """A whole prompt, or one token after many. Both sides add new keys and values to a cache."""
    past, new = shrink((past, new))
    q, k, v = (random((batch, new, n * SIZE), torch.float16) for n in (HEADS, KEY_HEADS, KEY_HEADS))
    keys, values = (random((batch, KEY_HEADS, past + new, SIZE), q.dtype) for _ in range(2))
    options = {"is_causal": not past, "enable_gqa": True}

    def extend() -> list[torch.Tensor]:
        keys[:, :, past:], values[:, :, past:] = by_head(k, SIZE), by_head(v, SIZE)
        return [by_head(q, SIZE), keys, values]

    fields = {
        "QueryTensor": q,
        "KeyTensor": k,
        "ValueTensor": v,
        "PastSequenceLengthsTensor": torch.full((batch,), past, dtype=torch.int32, device=place()),
        "OutputTensor": q.clone(),
        "OutputPresentKeyTensor": keys,
        "OutputPresentValueTensor": values,
        "Scale": SIZE**-0.5,
        "QueryHeadCount": HEADS,
        "KeyValueHeadCount": KEY_HEADS,
    }
    return Work(
        "MULTIHEAD_ATTENTION1",
        fields,
        "fused attention",
        lambda: attend(*extend(), **options),
        lambda found: agrees(found, *extend(), **options),
        flops=0 if past else 2 * q.numel() * new,
        outputs=("OutputTensor",),  # the cache is read too
        target=DECODING if past else CAUSAL,
    )


def cases() -> Iterator[Case]:
    sizes = [(1, 2048, PLAIN), (4, 2048, PLAIN), (4, 2000, NEIGHBOURS), (4, 2049, NEIGHBOURS)]
    for batch, tokens, target in sizes:
        name = f"attention {batch} x {tokens} tokens, 16 heads of 64"
        yield name, partial(plain, batch, tokens, target)
    for batch in (1, 4):
        name = f"attention {batch} x 2048 tokens, 16 heads of 64, half precision"
        yield name, partial(plain, batch, 2048, ROUNDED)
    heads = f"{HEADS} heads of {SIZE} on {KEY_HEADS}"
    yield f"causal attention 1 x 2048 tokens, {heads}", partial(cached, 1, 0, 2048)
    for batch in (1, 16):
        yield f"decoding {batch} x 1 token after 4095, {heads}", partial(cached, batch, 4095, 1)
