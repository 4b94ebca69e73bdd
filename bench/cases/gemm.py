"""Matrix products beside cuBLAS: square ones, and the linear layers of BERT-base and GPT-2."""

from collections.abc import Iterator
from functools import partial

import torch
from torch.nn.functional import linear
from work import HALF_TOLERANCE, Case, Target, Work, close, place, random, shrink, type_name

HALF = Target("float16 GEMM, 4096 cubed", 0.6)
NEIGHBOURS = Target("float16 GEMM, neighbouring sizes")
LAYERS = Target("float16 GEMM, BERT's and GPT-2's shapes", 0.6)
SINGLE = Target("float32 GEMM, 4096 cubed", 0.8)
SINGLE_NEIGHBOURS = Target("float32 GEMM, neighbouring sizes")
INTEGER = Target("int8 GEMM, 4096 cubed")

# Outputs and inputs of the layers, which are the same in both models.
SHAPES = [(2304, 768), (768, 768), (3072, 768), (768, 3072)]
# One of BERT's sequences, GPT-2's context, and a batch of 32 for BERT.
TOKENS = [128, 1024, 4096]
VOCABULARY = 50257


def square(size: int, dtype: torch.dtype, target: Target) -> Work:
    a, b = (random(shrink((size, size)), dtype) for _ in range(2))
    product = torch.empty_like(a)
    # TF32 would miss by about 3e-4.
    tolerance = HALF_TOLERANCE if dtype == torch.float16 else 2e-5
    return Work(
        "GEMM",
        {"ATensor": a, "BTensor": b, "OutputTensor": product},
        "torch.mm",
        partial(torch.mm, a, b, out=product),
        lambda found: close(found, a.double() @ b.double(), tolerance),
        flops=2 * len(a) ** 3,
        target=target,
    )


def integer(size: int) -> Work:
    """B is column-major, as a layer's weights are, which is also cuBLAS's fast case."""
    a, b = (random(shrink((size, size)), torch.int8) for _ in range(2))
    product = torch.empty_like(a, dtype=torch.int32)
    return Work(
        "MATRIX_MULTIPLY_INTEGER",
        {"ATensor": a, "BTensor": b.T, "OutputTensor": product},
        "torch._int_mm",
        partial(torch._int_mm, a, b.T, out=product),
        lambda found: bool(torch.equal(found.double(), a.double() @ b.T.double())),
        flops=2 * len(a) ** 3,
        target=INTEGER,
    )


def layer(tokens: int, outputs: int, inputs: int, biased: bool = True) -> Work:
    tokens, outputs, inputs = shrink((tokens, outputs, inputs))
    x, weights = (random((rows, inputs), torch.float16) for rows in (tokens, outputs))
    y = torch.empty(tokens, outputs, dtype=x.dtype, device=place())
    operands = [x, weights]
    fields = {"ATensor": x, "BTensor": weights, "OutputTensor": y, "TransB": "transpose"}
    if biased:
        operands.append(random((outputs,), x.dtype))
        fields["CTensor"] = operands[2].expand(y.shape)
    return Work(
        "GEMM",
        fields,
        "linear",
        partial(linear, *operands),
        lambda found: close(found, linear(*(each.float() for each in operands)), HALF_TOLERANCE),
        flops=2 * y.numel() * inputs,
        owned=("BTensor", "CTensor") if biased else ("BTensor",),
        target=LAYERS,
    )


def cases() -> Iterator[Case]:
    squares = [
        (torch.float16, [4096], HALF),
        (torch.float16, [4000, 4095, 4104], NEIGHBOURS),
        (torch.float32, [4096], SINGLE),
        (torch.float32, [4000, 4095], SINGLE_NEIGHBOURS),
    ]
    for dtype, sizes, target in squares:
        for size in sizes:
            yield f"gemm {size}^3 {type_name(dtype)}", partial(square, size, dtype, target)
    yield "gemm 4096^3 int8", partial(integer, 4096)
    for tokens in TOKENS:
        for outputs, inputs in SHAPES:
            name = f"linear {inputs} to {outputs}, {tokens} tokens"
            yield name, partial(layer, tokens, outputs, inputs)
    for tokens in TOKENS[:2]:
        name = f"linear 768 to {VOCABULARY}, {tokens} tokens"
        yield name, partial(layer, tokens, VOCABULARY, 768, biased=False)
