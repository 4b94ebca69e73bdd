"""One token through a float16 layer, with weights that no cache can hold from run to run."""

import itertools
import math
from collections.abc import Callable, Iterator
from functools import partial

import directrix
import torch
import work
from directrix import ml
from torch.nn.functional import linear
from work import HALF_TOLERANCE, Case, Target, Work, close, random, shrink

HALF = Target("Matrix-vector, 8192 squared", 1.0)
QUARTER = Target("The same with 4-bit weights, beside float16", 2.5)
NEIGHBOURS = Target("Matrix-vector, neighbouring sizes")
QUARTER_NEIGHBOURS = Target("Those with 4-bit weights, beside float16")

MANY_ROWS = Target("Many rows by 4-bit weights")
ROTATED_BYTES = 512 << 20
BLOCK = 32  # 4-bit weights along a row that share a scale


def copies_of(*weights: torch.Tensor) -> int:
    return 2 if work.checking else math.ceil(ROTATED_BYTES / sum(w.nbytes for w in weights))


def peer(x: torch.Tensor, weights: torch.Tensor, copies: int) -> Callable[[], object]:
    turns = itertools.cycle([weights.clone() for _ in range(copies)])
    return lambda: linear(x, next(turns))


def half(size: int, target: Target) -> Work:
    x, weights = (random(shrink((rows, size)), torch.float16) for rows in (1, size))
    return Work(
        "GEMM",
        {"ATensor": x, "BTensor": weights, "OutputTensor": x.clone(), "TransB": "transpose"},
        "linear",
        peer(x, weights, copies_of(weights)),
        lambda found: close(found, linear(x.float(), weights.float()), HALF_TOLERANCE),
        owned=("BTensor",),
        target=target,
        copies=copies_of(weights),
    )


def quarter(size: int, target: Target, rows: int = 1) -> Work:
    """The peer has the same weights as float16."""
    rows, size = shrink((rows, size))
    x = random((rows, size), torch.float16)
    codes = random((size, size), torch.int8) >> 4
    scales = random((size, size // BLOCK), torch.float16) / 8
    weights = codes * scales.repeat_interleave(BLOCK, 1)
    packed = codes[:, ::2] & 15 | codes[:, 1::2] << 4
    stored, our_scales = (directrix.array(t.cpu().numpy()) for t in (packed, scales))

    def compile_graph() -> ml.Function:
        graph = ml.Graph()
        our_codes = ml.Strided(stored.view("uint8"), ml.Tensor("int4", (size, size)))
        wide = graph.dequantize(our_codes, [our_scales], quantization_type="scale")
        y = graph.gemm(graph.input("x", "float16", x.shape), wide, trans_b="transpose")
        return graph.compile(y).function

    return Work(
        "graph",
        {"x": x, "out[0]": x.clone()},
        "float16 linear",
        peer(x, weights, copies_of(weights)),
        lambda found: close(found, linear(x.float(), weights.float()), HALF_TOLERANCE),
        moved=packed.nbytes + scales.nbytes + 2 * x.nbytes,
        compile=compile_graph,
        outputs=("out",),
        target=target,
        copies=copies_of(packed, scales),
    )


def cases() -> Iterator[Case]:
    yield "matrix-vector 8192^2 float16", partial(half, 8192, HALF)
    yield "matrix-vector 8192^2 4-bit", partial(quarter, 8192, QUARTER)
    for size in (8000, 8191):
        yield f"matrix-vector {size}^2 float16", partial(half, size, NEIGHBOURS)
    yield "matrix-vector 8032^2 4-bit", partial(quarter, 8032, QUARTER_NEIGHBOURS)
    yield "512 rows by 8192^2 4-bit", partial(quarter, 8192, MANY_ROWS, 512)
